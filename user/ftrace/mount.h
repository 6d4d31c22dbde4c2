/* SPDX-License-Identifier: GPL-2.0-only */
/* Finds tracefs, and mounts it if necessary. */
#ifndef RINGTAP_FTRACE_MOUNT_H
#define RINGTAP_FTRACE_MOUNT_H

#include "util/mem.h"

const char *tracefs_mount_point(void);
int tracefs_check_access(void);
char *tracefs_path(const char *format, ...) __printf(1, 2);

#endif /* RINGTAP_FTRACE_MOUNT_H */
