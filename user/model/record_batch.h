/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Picks the events of some classes from a stream, many at a time. The other
 * events are not decoded, and no record is copied if it can be used in place.
 */
#ifndef RINGTAP_MODEL_RECORD_BATCH_H
#define RINGTAP_MODEL_RECORD_BATCH_H

#include "model/packet.h"

/* A batch that is made from packets has at most this many records. */
#define PACKET_BATCH_SIZE 64

struct batch_record {
	u64 ticks;
	const struct event_class *class;
	const u8 *data;
	u32 size;
	u32 class_id;
};

/**
 * struct record_batch - the selected events of one part of a stream
 * @is_selected: a flag for each class id; the caller owns it
 * @records: the selected events, which are valid until the next fill
 * @count: the number of @records
 * @capacity: the number of records that fit
 * @loss: the events that were lost after @previous_end
 * @loss_end: the timestamp of the first event after @loss, or END_OF_TRACE
 * @stream_begin: the timestamp of the stream's first event, or END_OF_TRACE
 * @previous_end: the value of @end before this batch
 * @end: the timestamp of the last event so far, or 0
 * @rest: the part of the current packet that has not been read
 * @lost_so_far: the running total of lost events in the packets
 * @decoded: the memory of the records that had to be decoded
 *
 * The timestamps include the events that are not selected.
 */
struct record_batch {
	const bool *is_selected;
	struct batch_record *records;
	size_t count;
	size_t capacity;
	struct loss loss;
	u64 loss_end;
	u64 stream_begin;
	u64 previous_end;
	u64 end;
	struct packet rest;
	u64 lost_so_far;
	struct buf decoded[PACKET_BATCH_SIZE];
};

struct record_batch *record_batch_new(const bool *is_selected);
int record_batch_fill(struct record_batch *batch, struct packet_source *source,
		      const struct schema *schema);
void record_batch_free(struct record_batch *batch);

/* The calls below are for &packet_source.next_records. */
void record_batch_reserve(struct record_batch *batch, size_t count);
void record_batch_discard(struct record_batch *batch);

/* Call this for each event, selected or not. */
static inline void record_batch_pass(struct record_batch *batch, u64 ticks)
{
	if (unlikely(batch->loss_end == END_OF_TRACE))
		batch->loss_end = ticks;
	batch->end = ticks;
}

/* Adds the event that was passed last. Room for it must be reserved. */
static inline void record_batch_add(struct record_batch *batch,
				    const struct event_class *class,
				    const u8 *data, size_t size)
{
	batch->records[batch->count++] = (struct batch_record){
		batch->end, class, data, size, class->plan->id
	};
}

#endif /* RINGTAP_MODEL_RECORD_BATCH_H */
