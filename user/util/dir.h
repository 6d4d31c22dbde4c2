/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Lists and removes directories. On failure, list_directory() and remove_tree()
 * return a negative errno and log nothing.
 */
#ifndef RINGTAP_UTIL_DIR_H
#define RINGTAP_UTIL_DIR_H

#include "util/mem.h"

int list_directory(int dir_fd, const char *path, struct strings *names);
void list_paths(const char *folder, bool (*accept)(const char *path),
		struct strings *paths);
bool is_empty_directory(const char *path);
int remove_tree(const char *path);

#endif /* RINGTAP_UTIL_DIR_H */
