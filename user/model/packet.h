/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The packet, which is the unit that all sources produce and all sinks consume.
 */
#ifndef RINGTAP_MODEL_PACKET_H
#define RINGTAP_MODEL_PACKET_H

#include "codec/writer.h"
#include "schema/schema.h"

#define END_OF_TRACE (~0ull)

/**
 * struct packet - consecutive events of one stream
 * @lane: the lane of the stream
 * @cpu: the CPU of the stream
 * @begin: the base for the timestamp of the first event
 * @end: a timestamp that is not before the last event
 * @lost: the stream's running total of events lost before this packet
 * @overwritten: in the last packet of a live stream, the part of @lost that was
 *               overwritten
 * @gap: an unknown number of events was lost just before this packet
 * @is_urgent: packets are piling up, so the sink should save time and not space
 * @nr_events: the number of events; may be 0 if the packet comes from a file
 * @tags: the TAG_* bits of the events; may be 0 if the packet comes from a file
 * @events: the encoded events, which the packet's source owns
 * @size: the size of @events in bytes
 *
 * A packet with no events ends its stream, and has the final count of losses.
 */
struct packet {
	u32 lane;
	u32 cpu;
	u64 begin;
	u64 end;
	u64 lost;
	u64 overwritten;
	bool gap;
	bool is_urgent;
	u32 nr_events;
	u32 tags;
	const u8 *events;
	size_t size;
};

/**
 * struct loss - the events that were lost at one place in a stream
 * @count: the number of events that are known to be lost
 * @gap: an unknown number of events was lost as well
 */
struct loss {
	u64 count;
	bool gap;
};

static inline bool is_loss(struct loss loss)
{
	return loss.count || loss.gap;
}

static inline void loss_add(struct loss *sum, struct loss more)
{
	sum->count += more.count;
	sum->gap |= more.gap;
}

/*
 * Adds to @sum the events that were lost just before @packet. @so_far is the
 * stream's running total of lost events, and is updated.
 */
static inline void loss_add_packet(struct loss *sum,
				   const struct packet *packet, u64 *so_far)
{
	if (packet->lost > *so_far) {
		sum->count += packet->lost - *so_far;
		*so_far = packet->lost;
	}
	sum->gap |= packet->gap;
}

/* Returns the first byte after the header of the encoded event at @event. */
static inline const u8 *skip_event_header(const u8 *event)
{
	return event + (load_u16(event) == RINGTAP_EXTENDED_ID ?
				RINGTAP_EXTENDED_HEADER_SIZE :
				RINGTAP_COMPACT_HEADER_SIZE);
}

/*
 * Reads the header of the first event in @packet, and sets *@time to the event's
 * timestamp. Returns the event's class, or NULL if the header is malformed.
 */
static inline const struct event_class *packet_read_header(
	const struct packet *packet, const struct schema *schema, u64 *time)
{
	const u8 *in = packet->events;

	if (packet->size < RINGTAP_COMPACT_HEADER_SIZE)
		return NULL;
	if (load_u16(in) != RINGTAP_EXTENDED_ID) {
		*time = packet->begin +
			(u32)(load_u32(in + sizeof(u16)) - (u32)packet->begin);
		return schema_find(schema, load_u16(in));
	}
	if (packet->size < RINGTAP_EXTENDED_HEADER_SIZE)
		return NULL;
	*time = load_u64(in + sizeof(u16) + sizeof(u32));
	return schema_find(schema, load_u32(in + sizeof(u16)));
}

/* Removes the first event of @packet. It has the timestamp @time and ends at @end. */
static inline void packet_drop_event(struct packet *packet, const u8 *end,
				     u64 time)
{
	packet->begin = time;
	packet->size -= end - packet->events;
	packet->events = end;
}

extern const char *const lane_names[RINGTAP_NR_LANES];

void packet_from_header(struct packet *packet,
			const struct ringtap_packet_header *header,
			u64 *next_seq_num);
void packet_from_subbuf(struct packet *packet,
			const struct ringtap_subbuf *subbuf, u64 *next_seq_num);
const struct event_class *packet_take_event(struct packet *packet,
					    const struct schema *schema,
					    struct buf *record);
bool packet_measure(struct packet *packet, const struct schema *schema);

/*
 * Consumes packets. Different threads may call @put for different CPUs at the
 * same time.
 */
struct packet_sink {
	int (*put)(struct packet_sink *sink, const struct packet *packet);
};

struct record_batch;

/**
 * struct packet_source - produces the packets of one stream
 * @next: returns 1 with the next packet, 0 if there is none, or -1 on failure
 * @cpu: the CPU of the stream
 * @name: the name of the stream in messages
 * @instance: 0 for the top instance, or 1 + an index into &trace.instances
 * @size: for a stored stream, its size in bytes
 * @next_records: Optional, for a stream that is stored as ftrace records. It
 *                fills a batch without making packets, and returns what @next
 *                does. A reader uses only one of the two.
 */
struct packet_source {
	int (*next)(struct packet_source *source, struct packet *packet);
	u32 cpu;
	const char *name;
	u32 instance;
	u64 size;
	int (*next_records)(struct packet_source *source,
			    struct record_batch *batch);
};

void packet_log_damage(const struct packet_source *source,
		       const struct packet *rest);

#endif /* RINGTAP_MODEL_PACKET_H */
