/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The flight recorder's history: the newest packets of each stream, kept in a
 * spool. A "fill" is one transfer of the kernel's buffers into the history.
 */
#ifndef RINGTAP_BUFFER_HISTORY_H
#define RINGTAP_BUFFER_HISTORY_H

#include "buffer/spool.h"
#include "model/packet.h"

struct history_stream;

/**
 * struct history_stats - statistics about the content of a history
 * @events: the number of events
 * @bytes: the size of those events
 * @overwritten: the number of older events that were overwritten or dropped
 * @lost: the number of events lost after the first event of their stream
 * @gaps: the number of losses of unknown size
 * @begin: the earliest time, or ~0 if there are no events
 * @covered_from: the time from which no stream is missing events, or 0 if no
 *                events are missing
 * @tags: the TAG_* bits of all events
 * @reserved: explicit padding
 */
struct history_stats {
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
 * struct history - a packet sink that keeps the newest packets; not thread-safe
 * @sink: receives the packets
 * @spool: stores their events. The caller owns it, and copies share it.
 * @limit: the bytes to keep per stream. The oldest packet is dropped when the
 *         other packets reach this size.
 * @page_size: the page size of ftrace's ring buffer
 * @is_pinned: while set, packets are dropped only if @spool is full
 * @overflow: an optional sink that receives the oldest packets when @spool is
 *            full
 * @overflow_failed: @overflow has failed, and receives no more packets
 * @overflowed: statistics of the packets written to @overflow
 * @streams: every stream that has received a packet
 */
struct history {
	struct packet_sink sink;
	struct spool *spool;
	u64 limit;
	u64 page_size;
	bool is_pinned;
	struct packet_sink *overflow;
	bool overflow_failed;
	struct history_stats overflowed;
	VEC(struct history_stream *) streams;
};

void history_init(struct history *history, struct spool *spool, u64 limit,
		  u64 page_size);
u64 history_end_overflow(struct history *history);
void history_unpin(struct history *history);
void history_copy(struct history *to, const struct history *from);
struct history_stats history_measure(const struct history *history);
int history_replay(const struct history *history, struct packet_sink *sink);
void history_clear(struct history *history);
void history_free(struct history *history);

#endif /* RINGTAP_BUFFER_HISTORY_H */
