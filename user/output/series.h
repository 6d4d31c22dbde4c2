/* SPDX-License-Identifier: GPL-2.0-only */
/* Numbered traces in one directory. The oldest are removed to meet limits. */
#ifndef RINGTAP_OUTPUT_SERIES_H
#define RINGTAP_OUTPUT_SERIES_H

#include "util/mem.h"

struct series_entry {
	char *name;
	u64 size;
};

/**
 * struct series - a sequence of chunks or snapshots
 * @dir_fd: the directory that holds the traces
 * @label: the name of the directory in messages
 * @prefix: the prefix of each trace's name
 * @max_count: the limit on the number of finished traces, or 0 for no limit
 * @max_size: the limit on their total size in bytes, or 0 for no limit
 * @number: the highest number used in a name so far
 * @finished: the finished traces, oldest first; empty if there is no limit
 * @size: the total size of @finished
 * @nr_removed: the number of traces removed because of a limit
 *
 * The caller sets the members from @dir_fd to @max_size, and zeroes the rest.
 */
struct series {
	int dir_fd;
	const char *label;
	const char *prefix;
	u64 max_count;
	u64 max_size;
	u64 number;
	VEC(struct series_entry) finished;
	u64 size;
	u64 nr_removed;
};

void series_scan(struct series *series);
char *series_next_name(struct series *series);
void series_add(struct series *series, const char *name);
void series_make_room(struct series *series, u64 size);
void series_free(struct series *series);

#endif /* RINGTAP_OUTPUT_SERIES_H */
