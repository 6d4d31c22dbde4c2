/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Takes events out of packets, and puts them into new ones. The event reader
 * cannot do the first half: this needs a packet's lane and its end time.
 */
#ifndef RINGTAP_MODEL_REPACKER_H
#define RINGTAP_MODEL_REPACKER_H

#include "model/encoder.h"

/**
 * struct stream_cursor - a position in the events of a stream
 * @source: the stream; NULL once no more of it is needed
 * @schema: the classes of its trace
 * @rest: The unread part of the current packet. Its start is the end of the
 *        current event, and &packet.begin is that event's timestamp.
 * @lost_so_far: the stream's running total of lost events
 * @loss: the loss before the current event; the caller clears it
 * @lane: the stream's lane, once a packet has been read
 * @end: the end time of the last packet
 * @class: the class of the current event, or NULL
 * @is_first: that event is the first of its packet
 * @body: that event's data after its header
 * @record: that event's ftrace record; the caller frees it
 */
struct stream_cursor {
	struct packet_source *source;
	const struct schema *schema;
	struct packet rest;
	u64 lost_so_far;
	struct loss loss;
	u32 lane;
	u64 end;
	const struct event_class *class;
	bool is_first;
	const u8 *body;
	struct buf record;
};

int stream_cursor_fill(struct stream_cursor *cursor);
int stream_cursor_next(struct stream_cursor *cursor);

/**
 * struct repacker - a stream that is made from the events of other streams
 * @source: returns the new packets
 * @find_event: Sets the four members below for the next event, or leaves @from
 *              NULL after the last one. Returns 0, or -1 after a message.
 * @from: the cursor that is at the event
 * @class: the event's class in the new trace
 * @is_alike: the two classes encode the event alike, so it can be copied
 * @ticks: the event's timestamp in the new trace
 * @loss: @find_event adds what was lost before the event
 * @end: @find_event may raise the time at which the stream ends
 * @keeps_subbuffers: see &input_options.keeps_subbuffers
 * @has_ended: the closing packet has been returned
 * @encoder: makes the new packets
 */
struct repacker {
	struct packet_source source;
	int (*find_event)(struct repacker *repacker);
	const struct stream_cursor *from;
	const struct event_class *class;
	bool is_alike;
	u64 ticks;
	struct loss loss;
	u64 end;
	bool keeps_subbuffers;
	bool has_ended;
	struct page_encoder encoder;
};

void repacker_init(struct repacker *repacker,
		   const struct packet_source *description,
		   int (*find_event)(struct repacker *repacker));

/* Moves the loss before the event of @cursor into the new stream. */
static inline void repacker_take_loss(struct repacker *repacker,
				      struct stream_cursor *cursor)
{
	loss_add(&repacker->loss, cursor->loss);
	cursor->loss = (struct loss){};
}

#endif /* RINGTAP_MODEL_REPACKER_H */
