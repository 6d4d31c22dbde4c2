/* SPDX-License-Identifier: GPL-2.0-only */
/* Turns ring buffer pages into packets: the ring lane, wherever it runs. */
#ifndef RINGTAP_CODEC_TRANSCODE_H
#define RINGTAP_CODEC_TRANSCODE_H

#include "page.h"
#include "writer.h"

#define RINGTAP_NR_TYPES 0x10000
#define RINGTAP_OWN_HINTS 0x10000

/**
 * struct ringtap_selection - which records to keep, and their plans
 * @own_tids: the recorder's threads, for RINGTAP_EVENT_HIDE_OWN
 * @nr_own_tids: length of @own_tids
 * @own_hints: by the low bits of a thread id, whether it may be one of them
 * @plans: by ftrace's type. One flat table is large, and the cheapest to ask.
 *
 * The owner allocates what it points at, and keeps changes and transcoding apart.
 */
struct ringtap_selection {
	u32 *own_tids;
	u32 nr_own_tids;
	bool own_hints[RINGTAP_OWN_HINTS];
	struct ringtap_plan *plans[RINGTAP_NR_TYPES];
};

void ringtap_selection_add_own(struct ringtap_selection *selection, u32 tid);

bool ringtap_transcode(struct ringtap_writer *writer, struct ringtap_page *page,
		       const struct ringtap_selection *selection,
		       u64 *next_time);

/**
 * struct ringtap_ring_counters - ftrace's statistics of one CPU's ring
 * @overrun: events overwritten; pages mark where
 * @dropped: events refused, commit overruns included; nothing marks them
 * @read: events read, by anyone
 * @taken: not ftrace's: how many of those are accounted for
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
