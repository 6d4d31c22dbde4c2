/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Finds the damage in traces that libbabeltrace2 refuses, and makes a copy
 * without it. The library refuses a whole trace, and does not give the place.
 */
#ifndef RINGTAP_FORMAT_BABELTRACE_SALVAGE_H
#define RINGTAP_FORMAT_BABELTRACE_SALVAGE_H

#include "format/babeltrace/decoder.h"

/**
 * struct damage - a part of a file that cannot be read
 * @message: says where it is, and what is wrong
 * @has_gap: the events around it show where it belongs
 * @gap: that place
 */
struct damage {
	char *message;
	bool has_gap;
	struct gap gap;
};

struct damages {
	struct damage *items;
	size_t count;
};

/**
 * struct salvage - the readable parts of some traces
 * @root: the temporary folder that has them, or NULL
 * @nr_names: the files and folders in it are numbered, and this is the last
 * @folders: the folders in @root that are to be read
 * @damages: what is left out
 * @latest: the latest place in the parts so far
 */
struct salvage {
	char *root;
	size_t nr_names;
	struct trace_folders folders;
	struct damages damages;
	struct gap latest;
};

int salvage_traces(struct salvage *salvage, const struct strings *folders);
void salvage_remove_copy(struct salvage *salvage);

#endif /* RINGTAP_FORMAT_BABELTRACE_SALVAGE_H */
