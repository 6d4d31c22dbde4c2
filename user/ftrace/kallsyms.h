/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Reads /proc/kallsyms, even if kernel.kptr_restrict hides addresses from root.
 */
#ifndef RINGTAP_FTRACE_KALLSYMS_H
#define RINGTAP_FTRACE_KALLSYMS_H

#include "util/buf.h"

#define KALLSYMS_FIX \
	"use sudo, or have root run `sysctl kernel.kptr_restrict=0 kernel.perf_event_paranoid=1`"

bool kallsyms_has_addresses(const char *text);
bool kallsyms_try_read(struct buf *text);
void kallsyms_warn_hidden(void);
void kallsyms_read(struct buf *text);

#endif /* RINGTAP_FTRACE_KALLSYMS_H */
