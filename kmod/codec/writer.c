// SPDX-License-Identifier: GPL-2.0-only
#include "writer.h"

/* The caller sets @writer->subbuf_size before the first packet. */
void ringtap_writer_init(struct ringtap_writer *writer, const u8 *uuid,
			 u32 lane, u32 cpu)
{
	*writer = (struct ringtap_writer){
		.next.magic = RINGTAP_CTF_MAGIC,
		.next.stream_instance_id = RINGTAP_STREAM_INSTANCE(lane, cpu),
		.next.cpu_id = cpu,
	};
	__builtin_memcpy(writer->next.uuid, uuid, RINGTAP_UUID_SIZE);
}

/* Starts a packet for an event that happened at @time. */
void ringtap_writer_open(struct ringtap_writer *writer, void *subbuf, u64 time)
{
	if (time > writer->time)
		writer->time = time;

	writer->next.timestamp_begin = writer->time;
	writer->next.events_discarded = writer->lost;
	writer->subbuf = subbuf;
	writer->subbuf->packet = writer->next;
	writer->subbuf->packet.packet_seq_num += writer->gap;

	writer->nr_events = 0;
	writer->tags = 0;
	writer->end = (u8 *)subbuf + writer->subbuf_size;
	/* Pairs with the acquire in committed_bytes() of stream.c. */
	smp_store_release(&writer->pos, (u8 *)(writer->subbuf + 1));
}

/**
 * ringtap_writer_finish() - complete the open packet, if there is one
 * @writer: the stream
 *
 * ringtap_writer_close() must follow, once the packet is handed on.
 *
 * Return: the bytes used in the sub-buffer; 0 if there is nothing to hand on.
 * A packet without events is dropped, as it ends a stream for Trace Compass.
 */
size_t ringtap_writer_finish(struct ringtap_writer *writer)
{
	struct ringtap_subbuf *subbuf = writer->subbuf;
	u8 *end = writer->pos;
	u64 bits;

	if (!end || !writer->nr_events)
		return 0;

	bits = (u64)(end - (u8 *)&subbuf->packet) * 8;
	subbuf->packet.timestamp_end = writer->time;
	subbuf->packet.content_size = bits;
	subbuf->packet.packet_size = bits;
	subbuf->nr_events = writer->nr_events;
	subbuf->tags = writer->tags;

	writer->next.packet_seq_num = subbuf->packet.packet_seq_num + 1;
	writer->gap = false;
	return end - (u8 *)subbuf;
}

/* Until this, a reader finds the packet's events through @writer->pos. */
void ringtap_writer_close(struct ringtap_writer *writer)
{
	/* Pairs with the acquire in committed_bytes() of stream.c. */
	smp_store_release(&writer->pos, NULL);
	writer->end = NULL;
}
