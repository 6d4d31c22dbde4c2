/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The executable mappings of user processes over time. TEXT_MAPPINGS has a line
 * for each change, in any order; Documentation/formats.rst describes the lines.
 */
#ifndef RINGTAP_MODEL_MAPPINGS_H
#define RINGTAP_MODEL_MAPPINGS_H

#include "util/buf.h"

/* These stand in for the build id of a file that has none, or was not read. */
#define BUILD_ID_NONE "-"
#define BUILD_ID_UNKNOWN "?"

/**
 * struct mapping - a range of a process's addresses that holds code
 * @pid: the process
 * @time: the timestamp from which the mapping applies
 * @start: the first address
 * @end: the first address after the range
 * @offset: the offset of @start in the file
 * @build_id: hex digits, BUILD_ID_NONE or BUILD_ID_UNKNOWN
 * @path: the file; a name such as "[vdso]"; or empty for anonymous memory
 */
struct mapping {
	s32 pid;
	u64 time;
	u64 start;
	u64 end;
	u64 offset;
	const char *build_id;
	const char *path;
};

/**
 * enum mapping_change - a change of which mappings a task has
 * @TASK_EXEC: the process has dropped all its mappings
 * @TASK_FORK: it is a new process, with a copy of its parent's mappings
 * @TASK_THREAD: it is a thread, and shares the mappings of its process
 * @ALL_LOST: changes were lost, so no earlier line can be trusted
 * @ALL_PAUSED: the same, because the recording was stopped
 * @ALL_DROPPED: the lines from before this time were dropped to save memory
 */
enum mapping_change {
	TASK_EXEC,
	TASK_FORK,
	TASK_THREAD,
	ALL_LOST,
	ALL_PAUSED,
	ALL_DROPPED,
};

void mappings_print_mapping(struct buf *text, const struct mapping *mapping);
void mappings_print_change(struct buf *text, enum mapping_change change,
			   u64 time, s32 tid, s32 other);

struct mappings;

struct mappings *mappings_parse(const char *text);
bool mappings_are_damaged(const struct mappings *mappings);
bool mappings_have_loss(const struct mappings *mappings);
u64 mappings_dropped_until(const struct mappings *mappings);
const struct mapping *mappings_find(const struct mappings *mappings, s32 tid,
				    u64 time, u64 address);
void mappings_free(struct mappings *mappings);

#endif /* RINGTAP_MODEL_MAPPINGS_H */
