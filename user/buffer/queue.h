/* SPDX-License-Identifier: GPL-2.0-only */
/* Holds the packets of a live trace until their events can be sorted. */
#ifndef RINGTAP_BUFFER_QUEUE_H
#define RINGTAP_BUFFER_QUEUE_H

#include "model/event_reader.h"

struct queued_stream;

/**
 * struct packet_queue - a packet sink that feeds an event reader
 * @sink: receives the packets
 * @trace: the trace that the packets belong to
 * @reader: returns their events in time order
 * @streams: every stream that has received a packet
 * @latest: the latest end time of any packet
 * @previous_latest: the value of @latest at the end of the previous round
 *
 * A queue is not thread-safe.
 */
struct packet_queue {
	struct packet_sink sink;
	const struct trace *trace;
	struct event_reader reader;
	VEC(struct queued_stream *) streams;
	u64 latest;
	u64 previous_latest;
};

void packet_queue_init(struct packet_queue *queue, const struct trace *trace,
		       const struct task_names *names);
u64 packet_queue_end_round(struct packet_queue *queue);
void packet_queue_free(struct packet_queue *queue);

#endif /* RINGTAP_BUFFER_QUEUE_H */
