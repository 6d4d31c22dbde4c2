// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>

#include "model/encoder.h"

/*
 * Adds the plan of @class to @plans. The class still owns the plan. Returns
 * -EEXIST if @plans already has a plan for the class's ftrace type.
 */
int plans_add(struct ringtap_selection *plans, const struct event_class *class)
{
	if (plans->plans[class->type])
		return -EEXIST;
	plans->plans[class->type] = class->plan;
	return 0;
}

/* Returns true if both plans encode every record to the same payload. */
bool plans_are_alike(const struct ringtap_plan *a, const struct ringtap_plan *b)
{
	return a->nr_ops == b->nr_ops &&
	       !memcmp(a->ops, b->ops, a->nr_ops * sizeof(*a->ops));
}

void page_encoder_init(struct page_encoder *encoder, u32 cpu, size_t page_size,
		       size_t packet_size)
{
	/* The sink that stores a packet fills in the UUID. */
	static const u8 no_uuid[RINGTAP_UUID_SIZE];

	*encoder = (struct page_encoder){};
	ringtap_writer_init(&encoder->writer, no_uuid, RINGTAP_LANE_RING, cpu);
	encoder->writer.subbuf_size = max_u64(packet_size, 2 * page_size);
}

/*
 * Encodes the events of @page. Returns true at the end of the page. Returns
 * false if the packet is full: call page_encoder_take(), and then call this
 * again.
 */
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

/*
 * Makes room for one event of up to @room bytes. Returns false if the packet is
 * full: call page_encoder_take(), and then call this again.
 */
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
 * Adds @loss to the stream and clears @loss. A loss can only be recorded
 * between two packets. If the open packet has events, this instead finishes it
 * into @packet and returns true. The caller must then use @packet and call
 * again.
 */
bool page_encoder_add_loss(struct page_encoder *encoder, struct loss *loss,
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

/*
 * Finishes the open packet into @packet, which is valid until more events are
 * encoded. Returns false if there are no events.
 */
bool page_encoder_take(struct page_encoder *encoder, struct packet *packet)
{
	size_t used = ringtap_writer_finish(&encoder->writer);

	ringtap_writer_close(&encoder->writer);
	if (!used)
		return false;
	packet_from_subbuf(packet, encoder->memory, &encoder->next_seq_num);
	return true;
}

/*
 * Fills in the empty packet that ends the stream, with the final loss counts.
 */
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
