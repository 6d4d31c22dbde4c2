/* SPDX-License-Identifier: GPL-2.0-only */
/* Packets are what every source makes and every sink takes. */
#ifndef RINGTAP_MODEL_PACKET_H
#define RINGTAP_MODEL_PACKET_H

#include "codec/writer.h"
#include "schema/schema.h"

/**
 * struct packet - a run of one stream's events
 * @lane: with @cpu, names the stream
 * @cpu: see @lane
 * @begin: what the first event's time counts from
 * @end: no event is later
 * @lost: running total of the stream's events that were lost before these
 * @overwritten: at the end of a live stream, how many of those were overwritten
 * @gap: an unknown count was lost just before these
 * @nr_events: how many there are, unless the packet comes from a file
 * @tags: TAG_* of those events, likewise
 * @events: the encoded events; they stay the source's
 * @size: their size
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

/* Adds what was lost just before @packet. @so_far is its stream's running total. */
static inline void loss_add_packet(struct loss *sum,
				   const struct packet *packet, u64 *so_far)
{
	if (packet->lost > *so_far) {
		sum->count += packet->lost - *so_far;
		*so_far = packet->lost;
	}
	sum->gap |= packet->gap;
}

/* Returns what follows the header of the encoded event at @event. */
static inline const u8 *skip_event_header(const u8 *event)
{
	return event + (load_u16(event) == RINGTAP_EXTENDED_ID ?
				RINGTAP_EXTENDED_HEADER_SIZE :
				RINGTAP_COMPACT_HEADER_SIZE);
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

/* Takes packets. Those of different CPUs may come from different threads. */
struct packet_sink {
	int (*put)(struct packet_sink *sink, const struct packet *packet);
};

/**
 * struct packet_source - yields one stream
 * @next: returns 1, 0 if it has no packet, or -1
 * @cpu: of the stream
 * @name: for messages
 * @instance: 0 for the top buffer, or 1 and up for &trace.instances
 * @size: bytes that it takes, if it is stored
 */
struct packet_source {
	int (*next)(struct packet_source *source, struct packet *packet);
	u32 cpu;
	const char *name;
	u32 instance;
	u64 size;
};

void packet_log_damage(const struct packet_source *source,
		       const struct packet *rest);

#endif /* RINGTAP_MODEL_PACKET_H */
