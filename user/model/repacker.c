// SPDX-License-Identifier: GPL-2.0-only
#include "codec/encode.h"
#include "model/repacker.h"

/*
 * Reads packets until @cursor->rest has an event. At the end of the stream, sets
 * @cursor->source to NULL instead.
 */
int stream_cursor_fill(struct stream_cursor *cursor)
{
	struct packet *rest = &cursor->rest;

	while (cursor->source && !rest->size) {
		int ret = cursor->source->next(cursor->source, rest);

		if (ret <= 0) {
			rest->size = 0;
			cursor->source = NULL;
			return ret;
		}
		loss_add_packet(&cursor->loss, rest, &cursor->lost_so_far);
		cursor->lane = rest->lane;
		cursor->end = rest->end;
	}
	return 0;
}

/* Returns 1 for an event, 0 at the end of the stream, or -1 after a message. */
int stream_cursor_next(struct stream_cursor *cursor)
{
	const u8 *header;

	cursor->is_first = !cursor->class || !cursor->rest.size;
	cursor->class = NULL;
	if (stream_cursor_fill(cursor))
		return -1;
	if (!cursor->source)
		return 0;
	header = cursor->rest.events;
	cursor->class = packet_take_event(&cursor->rest, cursor->schema,
					  &cursor->record);
	if (!cursor->class) {
		packet_log_damage(cursor->source, &cursor->rest);
		return -1;
	}
	cursor->body = skip_event_header(header);
	return 1;
}

/*
 * Returns false if the open packet is full. An event is copied if possible, because
 * that also keeps any data that is not in the ftrace record.
 */
static bool write_event(struct repacker *repacker)
{
	const struct stream_cursor *from = repacker->from;
	const struct ringtap_plan *plan = repacker->class->plan;
	struct ringtap_writer *writer = &repacker->encoder.writer;
	const u8 *record = (const u8 *)from->record.data;
	size_t copied = from->rest.events - from->body, room = 0;
	u64 time = repacker->ticks;
	u8 *out;

	if (!repacker->is_alike) {
		copied = RINGTAP_COMMON_SIZE +
			 ringtap_context_size(repacker->class->context);
		room = ringtap_event_room(plan, record, from->record.size);
		if (!room) {
			repacker->loss.count++;
			return true;
		}
	}
	if (!page_encoder_reserve(&repacker->encoder,
				  RINGTAP_EXTENDED_HEADER_SIZE + copied + room,
				  time))
		return false;

	out = ringtap_writer_begin(writer, plan->id, &time);
	out = ringtap_put_bytes(out, from->body, copied);
	if (!repacker->is_alike)
		out = ringtap_put_fields(out, plan, record, from->record.size);
	ringtap_writer_commit(writer, plan, out, time);
	return true;
}

static int next_packet(struct packet_source *source, struct packet *packet)
{
	struct repacker *repacker = container_of(source, struct repacker,
						 source);
	struct page_encoder *encoder = &repacker->encoder;

	for (;; repacker->from = NULL) {
		if (!repacker->from && repacker->find_event(repacker))
			return -1;
		if (page_encoder_add_loss(encoder, &repacker->loss, packet))
			return 1;
		if (!repacker->from)
			break;
		if (repacker->keeps_subbuffers && repacker->from->is_first &&
		    page_encoder_take(encoder, packet))
			return 1;
		if (!write_event(repacker))
			return page_encoder_take(encoder, packet);
	}

	if (page_encoder_take(encoder, packet))
		return 1;
	page_encoder_free(encoder);
	if (repacker->has_ended)
		return 0;
	repacker->has_ended = true;
	page_encoder_end(encoder, packet);
	packet->end = max_u64(packet->end, repacker->end);
	return 1;
}

/*
 * The new stream gets the CPU, name, instance and size of @description. Call
 * page_encoder_free() on @repacker->encoder when it is no longer needed.
 */
void repacker_init(struct repacker *repacker,
		   const struct packet_source *description,
		   int (*find_event)(struct repacker *repacker))
{
	*repacker = (struct repacker){ *description, find_event };
	repacker->source.next = next_packet;
	repacker->source.next_records = NULL;
	page_encoder_init(&repacker->encoder, description->cpu, 0,
			  STORED_PACKET_SIZE);
}
