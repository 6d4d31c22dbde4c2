/* SPDX-License-Identifier: GPL-2.0-only */
/* Holds the newest packets of each stream in a spool. */
#ifndef RINGTAP_BUFFER_HISTORY_H
#define RINGTAP_BUFFER_HISTORY_H

#include "buffer/spool.h"
#include "model/packet.h"

struct history_stream;

/**
 * struct history_figures - what a history holds
 * @events: in its packets
 * @bytes: their size
 * @overwritten: events that came before them, and are gone
 * @lost: events that are missing between them
 * @gaps: losses of unknown count
 * @begin: the earliest time; all ones if there is no event
 * @covered_from: since then, no stream has a hole; 0 if none ever had
 * @tags: TAG_* of all events
 */
struct history_figures {
	u64 events;
	u64 bytes;
	u64 overwritten;
	u64 lost;
	u64 gaps;
	u64 begin;
	u64 covered_from;
	u32 tags;
	u32 reserved;
};

/**
 * struct history - a sink, for one thread
 * @sink: takes the packets
 * @spool: holds their events; the caller's, and shared with copies
 * @limit: a stream drops its oldest packet if it has this many bytes without
 * @page_size: of the ring
 * @is_pinned: for now, nothing is dropped that there is room for
 * @overflow: if set, takes the oldest packets where @spool has no room for all
 * @overflow_failed: it has refused one, and gets no more
 * @passed: what it has been given
 * @streams: each stream that has had a packet
 */
struct history {
	struct packet_sink sink;
	struct spool *spool;
	u64 limit;
	u64 page_size;
	bool is_pinned;
	struct packet_sink *overflow;
	bool overflow_failed;
	struct history_figures passed;
	VEC(struct history_stream *) streams;
};

void history_init(struct history *history, struct spool *spool, u64 limit,
		  u64 page_size);
u64 history_end_overflow(struct history *history);
void history_unpin(struct history *history);
void history_copy(struct history *to, const struct history *from);
struct history_figures history_measure(const struct history *history);
int history_replay(const struct history *history, struct packet_sink *sink);
void history_clear(struct history *history);
void history_free(struct history *history);

#endif /* RINGTAP_BUFFER_HISTORY_H */
