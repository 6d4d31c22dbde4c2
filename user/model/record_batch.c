// SPDX-License-Identifier: GPL-2.0-only
#include "model/record_batch.h"
#include "schema/decode.h"

struct record_batch *record_batch_new(const bool *is_selected)
{
	struct record_batch *batch = xzalloc(sizeof(*batch));

	batch->is_selected = is_selected;
	batch->stream_begin = END_OF_TRACE;
	record_batch_reserve(batch, PACKET_BATCH_SIZE);
	return batch;
}

void record_batch_reserve(struct record_batch *batch, size_t count)
{
	if (count <= batch->capacity)
		return;
	batch->capacity = count;
	batch->records = xrealloc(batch->records,
				  count * sizeof(*batch->records));
}

/* Takes back the events that the source has passed since it was called. */
void record_batch_discard(struct record_batch *batch)
{
	batch->count = 0;
	batch->loss_end = END_OF_TRACE;
	batch->end = batch->previous_end;
}

/*
 * Takes the first event of @rest. A flat event is its record, with a header in
 * place of the type. Which events are selected cannot be predicted, so a flat one
 * is always written to *@out, and *@out advances only if it is selected.
 */
static __always_inline bool take_event(struct record_batch *batch,
				       const struct schema *schema,
				       struct packet *rest,
				       struct batch_record **out)
{
	const u8 *body, *end = rest->events + rest->size;
	const struct event_class *class;
	const struct ringtap_plan *plan;
	u64 ticks;

	class = packet_read_header(rest, schema, &ticks);
	if (unlikely(!class))
		return false;
	body = skip_event_header(rest->events);
	plan = class->plan;
	if (plan->flat_size && !class->context) {
		u32 size = RINGTAP_COMMON_SIZE + plan->flat_size;

		**out = (struct batch_record){ ticks, class,
					       body - RECORD_FLAGS,
					       RECORD_FLAGS + size, plan->id };
		*out += batch->is_selected[plan->id];
		end = size <= end - body ? body + size : NULL;
	} else if (batch->is_selected[plan->id]) {
		struct buf *decoded = &batch->decoded[*out - batch->records];

		end = decode_event(class, body, end, decoded);
		*(*out)++ = (struct batch_record){ ticks, class,
						   (const u8 *)decoded->data,
						   decoded->size, plan->id };
	} else {
		end = decode_skip_event(class, body, end);
	}
	if (likely(end))
		packet_drop_event(rest, end, ticks);
	return end;
}

static int fill_from_packets(struct record_batch *batch,
			     struct packet_source *source,
			     const struct schema *schema)
{
	struct batch_record *out = batch->records,
			    *full = out + PACKET_BATCH_SIZE;
	struct packet rest;
	bool is_valid;
	u64 first;

	if (!batch->rest.size) {
		int ret = source->next(source, &batch->rest);

		if (ret <= 0) {
			batch->rest.size = 0;
			return ret;
		}
		loss_add_packet(&batch->loss, &batch->rest,
				&batch->lost_so_far);
		if (!batch->rest.size)
			return 1;
	}
	if (packet_read_header(&batch->rest, schema, &first))
		record_batch_pass(batch, first);

	/* The compiler can keep a local copy in registers. */
	rest = batch->rest;
	do {
		is_valid = take_event(batch, schema, &rest, &out);
	} while (is_valid && rest.size && out < full);
	batch->rest = rest;
	batch->count = out - batch->records;
	batch->end = rest.begin;
	if (is_valid)
		return 1;
	packet_log_damage(source, &batch->rest);
	return -1;
}

/*
 * Replaces the batch with the next one, which may have no selected event. Returns
 * 1, or 0 at the end of the stream, or -1 after a message.
 */
int record_batch_fill(struct record_batch *batch, struct packet_source *source,
		      const struct schema *schema)
{
	int ret;

	batch->loss = (struct loss){};
	batch->previous_end = batch->end;
	record_batch_discard(batch);
	/* The end of a loss is known only once an event follows it. */
	do {
		ret = source->next_records ?
			      source->next_records(source, batch) :
			      fill_from_packets(batch, source, schema);
	} while (ret > 0 && batch->loss_end == END_OF_TRACE);
	if (ret < 0) {
		record_batch_discard(batch);
		return -1;
	}
	batch->stream_begin = min_u64(batch->stream_begin, batch->loss_end);
	return ret || is_loss(batch->loss);
}

void record_batch_free(struct record_batch *batch)
{
	size_t i;

	for (i = 0; i < PACKET_BATCH_SIZE; i++)
		buf_free(&batch->decoded[i]);
	free(batch->records);
	free(batch);
}
