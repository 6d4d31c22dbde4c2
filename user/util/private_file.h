/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Creates files and directories that only their owner, private_files_owner(),
 * can access. On failure, these functions return a negative errno and log
 * nothing.
 */
#ifndef RINGTAP_UTIL_PRIVATE_FILE_H
#define RINGTAP_UTIL_PRIVATE_FILE_H

#include "util/buf.h"

struct file_owner {
	u32 uid;
	u32 gid;
};

struct file_owner private_files_owner(void);
void private_files_set_owner(const struct file_owner *owner);

/* The name of a temporary file that is renamed once it is complete. */
#define TEMP_NAME_FORMAT ".%s.new"
#define TEMP_NAME_PATTERN ".*.new"

int create_private_file(int dir_fd, const char *name);
int create_private_directory(int dir_fd, const char *name);
int replace_private_file(int dir_fd, const char *name,
			 const struct buf *content);

#endif /* RINGTAP_UTIL_PRIVATE_FILE_H */
