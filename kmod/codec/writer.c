// SPDX-License-Identifier: GPL-2.0-only
#include "writer.h"

/* The caller must set @writer->subbuf_size before it opens the first packet. */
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

/* Opens a packet in @subbuf. @time is the timestamp of its first event. */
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
	/*
	 * The packet header must be visible before pos points into this
	 * sub-buffer, or a live reader could use the header of the previous
	 * packet that was stored here. Pairs with the acquire in
	 * committed_bytes() in stream.c.
	 */
	smp_store_release(&writer->pos, (u8 *)(writer->subbuf + 1));
}

/**
 * ringtap_writer_finish() - complete the open packet, if there is one
 * @writer: the stream's writer
 *
 * The caller must pass the packet to the reader, and then call
 * ringtap_writer_close(). A packet without events is dropped, because Trace
 * Compass would treat it as the end of the stream.
 *
 * Return: the bytes used in the sub-buffer, or 0 if there is no packet to pass.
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

/*
 * Marks the writer as having no open packet. Until this call, a live reader can
 * still find the packet's events through @writer->pos.
 */
void ringtap_writer_close(struct ringtap_writer *writer)
{
	/*
	 * The store that publishes the finished packet must be visible before
	 * pos is cleared. Otherwise a flush could find neither an open nor a
	 * finished packet, and miss its events. Pairs with the acquire in
	 * committed_bytes() in stream.c.
	 */
	smp_store_release(&writer->pos, NULL);
	writer->end = NULL;
}
