/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Reads /proc/kallsyms, even if kernel.kptr_restrict hides addresses from root.
 */
#ifndef RINGTAP_FTRACE_KALLSYMS_H
#define RINGTAP_FTRACE_KALLSYMS_H

#include "util/buf.h"

bool kallsyms_has_addresses(const char *text);
void kallsyms_read(struct buf *text);

#endif /* RINGTAP_FTRACE_KALLSYMS_H */
