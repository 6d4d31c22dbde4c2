/* SPDX-License-Identifier: GPL-2.0-only */
/* Text from the traced system must not control a terminal, so it is escaped there. */
#ifndef RINGTAP_UTIL_TERMINAL_H
#define RINGTAP_UTIL_TERMINAL_H

#include "util/buf.h"

void add_for_output(struct buf *out, int fd, const struct buf *text);
int write_text(int fd, const struct buf *text, const char *name);
int print_text(const struct buf *text);

#endif /* RINGTAP_UTIL_TERMINAL_H */
