// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>

#include "source/encoder.h"

/* The class keeps its plan. Returns -EEXIST if the type has one. */
int plans_add(struct ringtap_selection *plans, const struct event_class *class)
{
	if (plans->plans[class->type])
		return -EEXIST;
	plans->plans[class->type] = class->plan;
	return 0;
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

/* Ends the open packet, if it has events. It is valid until the next feed. */
bool page_encoder_take(struct page_encoder *encoder, struct packet *packet)
{
	if (!ringtap_writer_close(&encoder->writer))
		return false;
	packet_from_subbuf(packet, encoder->memory, &encoder->next_seq_num);
	return true;
}

/* Makes the packet that ends the stream. */
void page_encoder_end(struct page_encoder *encoder, struct packet *packet)
{
	const struct ringtap_writer *writer = &encoder->writer;

	*packet = (struct packet){
		.lane = RINGTAP_LANE_RING,
		.cpu = writer->next.cpu_id,
		.begin = writer->time,
		.end = writer->time,
		.lost = writer->lost,
		.gap = writer->gap,
	};
}

void page_encoder_free(struct page_encoder *encoder)
{
	free(encoder->memory);
	encoder->memory = NULL;
}
