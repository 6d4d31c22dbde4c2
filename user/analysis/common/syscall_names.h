/* SPDX-License-Identifier: GPL-2.0-only */
/* Names system calls by number, for any architecture. libseccomp has the tables. */
#ifndef RINGTAP_ANALYSIS_COMMON_SYSCALL_NAMES_H
#define RINGTAP_ANALYSIS_COMMON_SYSCALL_NAMES_H

#include "model/trace.h"

/* An architecture is one of libseccomp's numbers, or this. */
#define UNKNOWN_ARCHITECTURE 0

u32 architecture_by_name(const char *machine);
u32 architecture_of(const struct trace *trace);
char *syscall_name(u32 architecture, s32 number);
const char *error_name(u32 architecture, u32 error);

#endif /* RINGTAP_ANALYSIS_COMMON_SYSCALL_NAMES_H */
