/* SPDX-License-Identifier: GPL-2.0-only */
/* Builds the packets of one stream, in memory that the caller provides. */
#ifndef RINGTAP_CODEC_WRITER_H
#define RINGTAP_CODEC_WRITER_H

#include "plan.h"

/**
 * struct ringtap_writer - builds the packets of one stream
 * @pos: where the next event is written; NULL while no packet is open
 * @end: end of the open packet's memory; NULL while no packet is open
 * @time: timestamp of the last event, or of the start of the packet
 * @nr_events: number of events in the open packet
 * @tags: the OR of the tags of those events
 * @subbuf: the sub-buffer that holds the open packet
 * @subbuf_size: size of each sub-buffer
 * @lost: events lost so far. Each packet records the total when it is opened.
 * @unencodable: how many of the lost events had no plan, or did not match it
 * @steps_back: how many timestamps were earlier than @time, and were raised to
 *              it
 * @gap: an unknown number of events was lost since the last packet
 * @next: header of the next packet
 */
struct ringtap_writer {
	u8 *pos;
	u8 *end;
	u64 time;
	u32 nr_events;
	u32 tags;
	struct ringtap_subbuf *subbuf;
	size_t subbuf_size;
	u64 lost;
	u64 unencodable;
	u64 steps_back;
	bool gap;
	struct ringtap_packet_header next;
};

void ringtap_writer_init(struct ringtap_writer *writer, const u8 *uuid,
			 u32 lane, u32 cpu);
void ringtap_writer_open(struct ringtap_writer *writer, void *subbuf, u64 time);
size_t ringtap_writer_finish(struct ringtap_writer *writer);
void ringtap_writer_close(struct ringtap_writer *writer);

static __always_inline bool
ringtap_writer_has_room(const struct ringtap_writer *writer, size_t room)
{
	return (size_t)(writer->end - writer->pos) >= room;
}

/* Returns true if an empty packet has @room bytes free. */
static inline bool ringtap_writer_can_fit(const struct ringtap_writer *writer,
					  size_t room)
{
	return room + sizeof(struct ringtap_subbuf) <= writer->subbuf_size;
}

/* Returns true if an event at @time can have a compact header. */
static __always_inline bool
ringtap_writer_is_compact(const struct ringtap_writer *writer, u64 time)
{
	return likely(!((time - writer->time) >> 32));
}

static __always_inline u8 *
ringtap_writer_begin_compact(struct ringtap_writer *writer, u16 id, u64 time)
{
	u8 *out = writer->pos;

	store_u16(out, id);
	store_u32(out + sizeof(u16), (u32)time);
	return out + RINGTAP_COMPACT_HEADER_SIZE;
}

/*
 * Writes an event header, and returns its end. The event is not part of the
 * packet until ringtap_writer_commit() is called.
 *
 * CTF readers reject a stream whose timestamps decrease, so this raises *@time
 * to the previous timestamp if necessary. Pass the updated value to the commit.
 */
static __always_inline u8 *ringtap_writer_begin(struct ringtap_writer *writer,
						u16 id, u64 *time)
{
	u8 *out = writer->pos;

	if (!ringtap_writer_is_compact(writer, *time)) {
		if (*time > writer->time) {
			store_u16(out, RINGTAP_EXTENDED_ID);
			store_u32(out + sizeof(u16), id);
			store_u64(out + sizeof(u16) + sizeof(u32), *time);
			return out + RINGTAP_EXTENDED_HEADER_SIZE;
		}
		*time = writer->time;
		writer->steps_back++;
	}
	return ringtap_writer_begin_compact(writer, id, *time);
}

/* The first half of a commit. The second half must follow. */
static __always_inline void ringtap_writer_count(struct ringtap_writer *writer,
						 u32 tags, u64 time)
{
	writer->time = time;
	writer->nr_events++;
	writer->tags |= tags;
}

static __always_inline void
ringtap_writer_publish(struct ringtap_writer *writer, u8 *end)
{
	/*
	 * The event's bytes must be visible before pos is, or a live reader
	 * could consume an incomplete event. Pairs with the acquire in
	 * committed_bytes() in stream.c.
	 */
	smp_store_release(&writer->pos, end);
}

static __always_inline void
ringtap_writer_commit(struct ringtap_writer *writer,
		      const struct ringtap_plan *plan, u8 *end, u64 time)
{
	ringtap_writer_count(writer, plan->tags, time);
	ringtap_writer_publish(writer, end);
}

#endif /* RINGTAP_CODEC_WRITER_H */
