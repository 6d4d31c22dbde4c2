/* SPDX-License-Identifier: GPL-2.0-only */
/* Finds out what tracefs lets a user other than root do. */
#ifndef RINGTAP_FTRACE_PERMISSION_H
#define RINGTAP_FTRACE_PERMISSION_H

#include "util/mem.h"

bool may_read_tracefs(void);
bool may_write(const char *path);
bool may_make_instances(void);
char *find_unwritable_setting(const char *folder);
void list_writable_instances(struct strings *names);
char *permission_fix(const char *path);

#endif /* RINGTAP_FTRACE_PERMISSION_H */
