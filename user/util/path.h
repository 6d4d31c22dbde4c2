/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef RINGTAP_UTIL_PATH_H
#define RINGTAP_UTIL_PATH_H

#include "util/mem.h"

/* A prefix and a number, as in the names of chunks and snapshots. */
#define NUMBERED_NAME_FORMAT "%s-%06llu"

u64 parse_numbered_name(const char *name, const char *prefix,
			const char **suffix);
char *path_last_name(const char *path);
int path_link(const char *path, const char *link);
bool paths_overlap(const char *a_path, const char *b_path);

#endif /* RINGTAP_UTIL_PATH_H */
