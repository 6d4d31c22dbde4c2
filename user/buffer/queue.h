/* SPDX-License-Identifier: GPL-2.0-only */
/* Holds the packets of a live trace until their events can be put in order. */
#ifndef RINGTAP_BUFFER_QUEUE_H
#define RINGTAP_BUFFER_QUEUE_H

#include "model/merge.h"

struct queued_stream;

/**
 * struct packet_queue - a sink, for one thread, that feeds a merge
 * @sink: takes the packets
 * @merge: yields their events
 * @streams: each stream that has had a packet
 * @latest: the latest time in any packet
 * @settled: @latest as of the round before
 */
struct packet_queue {
	struct packet_sink sink;
	struct merge merge;
	VEC(struct queued_stream *) streams;
	u64 latest;
	u64 settled;
};

void packet_queue_init(struct packet_queue *queue, const struct schema *schema);
u64 packet_queue_end_round(struct packet_queue *queue);
void packet_queue_free(struct packet_queue *queue);

#endif /* RINGTAP_BUFFER_QUEUE_H */
