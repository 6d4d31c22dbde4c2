/* SPDX-License-Identifier: GPL-2.0-only */
/* Turns ring buffer pages into packets, in the module and in user space. */
#ifndef RINGTAP_CODEC_TRANSCODE_H
#define RINGTAP_CODEC_TRANSCODE_H

#include "page.h"
#include "writer.h"

#define RINGTAP_NR_TYPES 0x10000
#define RINGTAP_OWN_HINTS 0x10000

/**
 * struct ringtap_selection - which records to keep, and their plans
 * @own_tids: the recorder's thread ids, for RINGTAP_EVENT_HIDE_OWN
 * @nr_own_tids: length of @own_tids
 * @find_cgroup: returns the id of a thread's cgroup at a time; needed only for a
 *               plan with @has_cgroup
 * @cgroups: the first argument of @find_cgroup
 * @own_hints: a quick filter, indexed by the low bits of a thread id. If the
 *             entry is false, the id is not in @own_tids.
 * @is_skipped: indexed by ftrace event type. If a record of such a type has no
 *              plan, it is dropped and does not count as lost.
 * @plans: indexed by ftrace event type. A flat table is large, but has the
 *         fastest lookup.
 *
 * The owner allocates @own_tids and the plans, and must not change the
 * selection while ringtap_transcode() is running.
 */
struct ringtap_selection {
	u32 *own_tids;
	u32 nr_own_tids;
	u64 (*find_cgroup)(void *cgroups, u32 cpu, u32 tid, u64 time);
	void *cgroups;
	bool own_hints[RINGTAP_OWN_HINTS];
	bool is_skipped[RINGTAP_NR_TYPES];
	struct ringtap_plan *plans[RINGTAP_NR_TYPES];
};

void ringtap_selection_add_own(struct ringtap_selection *selection, u32 tid);

bool ringtap_transcode(struct ringtap_writer *writer, struct ringtap_page *page,
		       const struct ringtap_selection *selection,
		       u64 *next_time);

/**
 * struct ringtap_ring_counters - ftrace's statistics for one CPU's ring
 * @overrun: events that were overwritten. A flag in the next page shows where.
 * @dropped: events that the ring rejected, including commit overruns. No page
 *           shows where.
 * @read: events consumed by any reader
 * @taken: ringtap's own count of the events in @read that it has either
 *         consumed itself or reported as lost
 */
struct ringtap_ring_counters {
	u64 overrun;
	u64 dropped;
	u64 read;
	u64 taken;
};

bool ringtap_count_ring_loss(struct ringtap_ring_counters *counted,
			     const struct ringtap_ring_counters *now,
			     const struct ringtap_page *page, u64 *lost);
u64 ringtap_count_stolen(struct ringtap_ring_counters *counted);

#endif /* RINGTAP_CODEC_TRANSCODE_H */
