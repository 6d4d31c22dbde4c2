/* SPDX-License-Identifier: GPL-2.0-only */
/* Looks at the top instance, which belongs to everybody, and changes nothing. */
#ifndef RINGTAP_FTRACE_TOP_H
#define RINGTAP_FTRACE_TOP_H

#include "util/mem.h"

const char *top_user(void);
bool top_takes_markers(void);
u64 top_count_markers(void);

#endif /* RINGTAP_FTRACE_TOP_H */
