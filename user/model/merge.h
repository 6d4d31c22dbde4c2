/* SPDX-License-Identifier: GPL-2.0-only */
/* Reads the events of several streams in the order of time. */
#ifndef RINGTAP_MODEL_MERGE_H
#define RINGTAP_MODEL_MERGE_H

#include "model/packet.h"

/* Events that were lost at one place. */
struct loss {
	u64 count;
	/* And more, of unknown count. */
	bool gap;
};

/**
 * struct cursor - the next event of one stream
 * @source: the stream
 * @rest: what follows the event in its packet
 * @lost_so_far: the stream's running total
 * @class: the event's class; NULL if the stream has none now
 * @time: its time
 * @record: its ftrace record
 * @loss: what was lost since the event before; with no event, since the last
 */
struct cursor {
	struct packet_source *source;
	struct packet rest;
	u64 lost_so_far;
	const struct event_class *class;
	u64 time;
	struct buf record;
	struct loss loss;
};

/**
 * struct merge - all zeros, and a schema, is one with no streams
 * @schema: the trace's classes
 * @cursors: one for each stream; the earlier one wins a tie
 * @heap: indexes of those that have an event
 * @heap_size: how many that is
 */
struct merge {
	const struct schema *schema;
	VEC(struct cursor) cursors;
	u32 *heap;
	size_t heap_size;
};

void merge_add(struct merge *merge, struct packet_source *source);
int merge_fill(struct merge *merge);
int merge_advance(struct merge *merge);
void merge_free(struct merge *merge);

/* The earliest event, or NULL. */
static inline struct cursor *merge_peek(const struct merge *merge)
{
	return merge->heap_size ? &merge->cursors.items[merge->heap[0]] : NULL;
}

static inline bool is_loss(struct loss loss)
{
	return loss.count || loss.gap;
}

static inline void loss_add(struct loss *sum, struct loss more)
{
	sum->count += more.count;
	sum->gap |= more.gap;
}

/* Adds what was lost just before a packet. @so_far is its stream's total. */
static inline void loss_add_packet(struct loss *sum,
				   const struct packet *packet, u64 *so_far)
{
	if (packet->lost > *so_far) {
		sum->count += packet->lost - *so_far;
		*so_far = packet->lost;
	}
	sum->gap |= packet->gap;
}

#endif /* RINGTAP_MODEL_MERGE_H */
