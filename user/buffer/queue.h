/* SPDX-License-Identifier: GPL-2.0-only */
/* Holds the packets of a live trace until their events can be put in order. */
#ifndef RINGTAP_BUFFER_QUEUE_H
#define RINGTAP_BUFFER_QUEUE_H

#include "model/event_reader.h"

struct queued_stream;

/**
 * struct packet_queue - a sink, for one thread, that feeds an event reader
 * @sink: takes the packets
 * @trace: describes them
 * @reader: yields their events
 * @streams: each stream that has had a packet
 * @latest: the latest time in any packet
 * @settled: @latest as of the round before
 */
struct packet_queue {
	struct packet_sink sink;
	const struct trace *trace;
	struct event_reader reader;
	VEC(struct queued_stream *) streams;
	u64 latest;
	u64 settled;
};

void packet_queue_init(struct packet_queue *queue, const struct trace *trace,
		       const struct task_names *names);
u64 packet_queue_end_round(struct packet_queue *queue);
void packet_queue_free(struct packet_queue *queue);

#endif /* RINGTAP_BUFFER_QUEUE_H */
