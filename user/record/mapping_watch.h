/* SPDX-License-Identifier: GPL-2.0-only */
/* Tracks the executable mappings of all processes, for --user-stacks. */
#ifndef RINGTAP_RECORD_MAPPING_WATCH_H
#define RINGTAP_RECORD_MAPPING_WATCH_H

#include "capture/perf_rings.h"
#include "model/trace.h"
#include "util/loop.h"

/**
 * struct mapping_watch - the lines of TEXT_MAPPINGS so far
 * @trace: provides the clock, and receives the lines; NULL if the watch is off
 * @clock_id: the POSIX id of that clock
 * @keeps_newest: the recording drops its oldest events too
 * @rings: report the changes; closed while the recording is stopped
 * @waiter: waits for @rings
 * @lines: a list of all mappings from /proc, followed by the changes since
 * @list_size: the size of that list
 * @older_lines: the same, for the period before @lines. Anything older is
 *               dropped, which bounds the memory.
 * @begin: the time at which the period of @lines began
 * @dropped_until: the lines from before this time were dropped; 0 if none were
 * @has_changed: there are lines that @trace does not have yet
 * @has_lost: the user has been warned of lost changes
 * @has_dropped: the user has been warned of dropped lines
 *
 * A zeroed struct is a watch that is off. The calls other than
 * mapping_watch_start() then do nothing.
 */
struct mapping_watch {
	struct trace *trace;
	int clock_id;
	bool keeps_newest;
	struct perf_rings rings;
	struct waiter waiter;
	struct buf lines;
	size_t list_size;
	struct buf older_lines;
	u64 begin;
	u64 dropped_until;
	bool has_changed;
	bool has_lost;
	bool has_dropped;
};

int mapping_watch_start(struct mapping_watch *watch, struct trace *trace,
			struct loop *loop, bool keeps_newest);
void mapping_watch_pause(struct mapping_watch *watch);
int mapping_watch_resume(struct mapping_watch *watch);
void mapping_watch_renew_cpus(struct mapping_watch *watch);
bool mapping_watch_describe(struct mapping_watch *watch);
void mapping_watch_free_copy(struct mapping_watch *watch);
void mapping_watch_age(struct mapping_watch *watch);
void mapping_watch_free(struct mapping_watch *watch);

#endif /* RINGTAP_RECORD_MAPPING_WATCH_H */
