// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>

#include "model/encoder.h"

/* The class keeps its plan. Returns -EEXIST if the type has one. */
int plans_add(struct ringtap_selection *plans, const struct event_class *class)
{
	if (plans->plans[class->type])
		return -EEXIST;
	plans->plans[class->type] = class->plan;
	return 0;
}

/* Whether they make the same bytes of any record. */
bool plans_are_alike(const struct ringtap_plan *a, const struct ringtap_plan *b)
{
	return a->nr_ops == b->nr_ops &&
	       !memcmp(a->ops, b->ops, a->nr_ops * sizeof(*a->ops));
}

void page_encoder_init(struct page_encoder *encoder, u32 cpu, size_t page_size,
		       size_t packet_size)
{
	/* Sinks write the UUID. */
	static const u8 no_uuid[RINGTAP_UUID_SIZE];

	*encoder = (struct page_encoder){};
	ringtap_writer_init(&encoder->writer, no_uuid, RINGTAP_LANE_RING, cpu);
	encoder->writer.subbuf_size = max_u64(packet_size, 2 * page_size);
}

/* Returns true at the page's end; false if page_encoder_take() must come first. */
bool page_encoder_feed(struct page_encoder *encoder, struct ringtap_page *page,
		       const struct ringtap_selection *plans)
{
	u64 time;

	while (!ringtap_transcode(&encoder->writer, page, plans, &time)) {
		if (encoder->writer.pos && encoder->writer.nr_events)
			return false;
		if (!encoder->memory)
			encoder->memory = xzalloc(encoder->writer.subbuf_size);
		ringtap_writer_open(&encoder->writer, encoder->memory, time);
	}
	return true;
}

/* Makes room for one event. Returns false if page_encoder_take() must come first. */
bool page_encoder_reserve(struct page_encoder *encoder, size_t room, u64 time)
{
	struct ringtap_writer *writer = &encoder->writer;

	if (ringtap_writer_has_room(writer, room))
		return true;
	if (writer->pos && writer->nr_events)
		return false;
	if (!ringtap_writer_can_fit(writer, room)) {
		page_encoder_free(encoder);
		writer->subbuf_size = room + sizeof(struct ringtap_subbuf);
	}
	if (!encoder->memory)
		encoder->memory = xzalloc(writer->subbuf_size);
	ringtap_writer_open(writer, encoder->memory, time);
	return true;
}

/*
 * Takes @loss over. As that goes between two packets, it may first return true
 * with the open one, and is then to be called again.
 */
bool page_encoder_lose(struct page_encoder *encoder, struct loss *loss,
		       struct packet *packet)
{
	if (!is_loss(*loss))
		return false;
	if (page_encoder_take(encoder, packet))
		return true;
	encoder->writer.lost += loss->count;
	encoder->writer.gap |= loss->gap;
	*loss = (struct loss){};
	return false;
}

/* Ends the open packet, if it has events. It is valid until the next feed. */
bool page_encoder_take(struct page_encoder *encoder, struct packet *packet)
{
	size_t used = ringtap_writer_finish(&encoder->writer);

	ringtap_writer_close(&encoder->writer);
	if (!used)
		return false;
	packet_from_subbuf(packet, encoder->memory, &encoder->next_seq_num);
	return true;
}

/* Makes the packet that ends the stream. */
void page_encoder_end(struct page_encoder *encoder, struct packet *packet)
{
	const struct ringtap_writer *writer = &encoder->writer;

	*packet = (struct packet){
		.lane = writer->next.stream_instance_id >> 32,
		.cpu = writer->next.cpu_id,
		.begin = writer->time,
		.end = writer->time,
		.lost = writer->lost,
		.overwritten = writer->lost - writer->unencodable,
		.gap = writer->gap,
	};
}

void page_encoder_free(struct page_encoder *encoder)
{
	free(encoder->memory);
	encoder->memory = NULL;
}
