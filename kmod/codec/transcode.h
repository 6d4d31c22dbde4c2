/* SPDX-License-Identifier: GPL-2.0-only */
/* Turns ring buffer pages into packets: the ring lane, wherever it runs. */
#ifndef RINGTAP_CODEC_TRANSCODE_H
#define RINGTAP_CODEC_TRANSCODE_H

#include "page.h"
#include "writer.h"

#define RINGTAP_PLANS_PER_GROUP 256
#define RINGTAP_OWN_HINTS 4096

/**
 * struct ringtap_selection - which records to keep, and their plans
 * @groups: plans by the high, then the low byte of ftrace's type
 * @own_tids: the recorder's threads, for RINGTAP_EVENT_HIDE_OWN
 * @nr_own_tids: length of @own_tids
 * @own_hints: by the low bits of a thread id, whether it may be one of them
 *
 * The owner allocates the arrays, and keeps changes and transcoding apart.
 */
struct ringtap_selection {
	struct ringtap_plan **groups[0x10000 / RINGTAP_PLANS_PER_GROUP];
	u32 *own_tids;
	u32 nr_own_tids;
	bool own_hints[RINGTAP_OWN_HINTS];
};

static __always_inline struct ringtap_plan *ringtap_selection_plan(
	const struct ringtap_selection *selection, u16 type)
{
	struct ringtap_plan **group =
		selection->groups[(size_t)type / RINGTAP_PLANS_PER_GROUP];

	return group ? group[type % RINGTAP_PLANS_PER_GROUP] : NULL;
}

void ringtap_selection_add_own(struct ringtap_selection *selection, u32 tid);

bool ringtap_transcode(struct ringtap_writer *writer, struct ringtap_page *page,
		       const struct ringtap_selection *selection,
		       u64 *next_time);

/**
 * struct ringtap_ring_counters - ftrace's statistics of one CPU's ring
 * @overrun: events overwritten; pages mark where
 * @dropped: events refused, commit overruns included; nothing marks them
 * @read: events read
 */
struct ringtap_ring_counters {
	u64 overrun;
	u64 dropped;
	u64 read;
};

bool ringtap_count_ring_loss(struct ringtap_ring_counters *counted,
			     const struct ringtap_ring_counters *now,
			     const struct ringtap_page *page, u64 *lost);

#endif /* RINGTAP_CODEC_TRANSCODE_H */
