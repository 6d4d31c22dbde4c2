/* SPDX-License-Identifier: GPL-2.0-only */
/* Numbered traces in one directory, of which only the newest stay. */
#ifndef RINGTAP_OUTPUT_SERIES_H
#define RINGTAP_OUTPUT_SERIES_H

#include "util/mem.h"

struct series_entry {
	char *name;
	u64 size;
};

/**
 * struct series - the caller sets the members up to @max_size
 * @dir_fd: the directory
 * @label: what messages call it
 * @prefix: of each name
 * @max_count: of finished traces; 0 for any
 * @max_size: of them all; 0 for any
 * @number: of the last name that was handed out
 * @finished: the traces, oldest first; only as far as there is a limit
 * @size: of those
 * @nr_removed: how many have gone for a limit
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

void series_adopt(struct series *series);
char *series_next_name(struct series *series);
void series_add(struct series *series, const char *name);
void series_make_room(struct series *series, u64 size);
void series_free(struct series *series);

#endif /* RINGTAP_OUTPUT_SERIES_H */
