// SPDX-License-Identifier: GPL-2.0-only
#include "model/packet.h"
#include "schema/decode.h"
#include "util/log.h"

const char *const lane_names[RINGTAP_NR_LANES] = {
	[RINGTAP_LANE_RING] = "ring",
	[RINGTAP_LANE_DIRECT] = "direct",
};

/*
 * Fills in @packet from a CTF packet header, and leaves @packet->events NULL.
 * The caller keeps one @next_seq_num for each stream, initially 0, to detect
 * gaps.
 */
void packet_from_header(struct packet *packet,
			const struct ringtap_packet_header *header,
			u64 *next_seq_num)
{
	*packet = (struct packet){
		.lane = header->stream_instance_id >> 32,
		.cpu = header->cpu_id,
		.begin = header->timestamp_begin,
		.end = header->timestamp_end,
		.lost = header->events_discarded,
		.gap = header->packet_seq_num > *next_seq_num,
		.size = header->content_size / 8 - sizeof(*header),
	};
	*next_seq_num = header->packet_seq_num + 1;
}

void packet_from_subbuf(struct packet *packet,
			const struct ringtap_subbuf *subbuf, u64 *next_seq_num)
{
	packet_from_header(packet, &subbuf->packet, next_seq_num);
	packet->nr_events = subbuf->nr_events;
	packet->tags = subbuf->tags;
	packet->events = (const u8 *)(subbuf + 1);
}

/**
 * packet_take_event() - decode the first event of a packet, and remove it
 * @packet: must not be empty; its begin is set to the timestamp of the event
 * @schema: the trace's classes
 * @record: receives the ftrace record
 *
 * Return: the event's class, or NULL if the event is unknown or malformed.
 */
const struct event_class *packet_take_event(struct packet *packet,
					    const struct schema *schema,
					    struct buf *record)
{
	u64 time;
	const struct event_class *class = packet_read_header(packet, schema,
							     &time);
	const u8 *end;

	if (!class)
		return NULL;
	end = decode_event(class, skip_event_header(packet->events),
			   packet->events + packet->size, record);
	if (!end)
		return NULL;
	packet_drop_event(packet, end, time);
	return class;
}

/* Prints the error message after packet_take_event() has failed on @rest. */
void packet_log_damage(const struct packet_source *source,
		       const struct packet *rest)
{
	log_error(
		0,
		"%s is damaged: the event after time %llu is unknown or cut short; `ringtap repair` keeps what is intact",
		source->name, rest->begin);
}

/*
 * Decodes all events of @packet to set its end, nr_events and tags. Returns
 * false if an event is malformed.
 */
bool packet_measure(struct packet *packet, const struct schema *schema)
{
	struct buf record __autobuf = {};
	struct packet rest = *packet;

	packet->nr_events = 0;
	packet->tags = 0;
	while (rest.size) {
		const struct event_class *class =
			packet_take_event(&rest, schema, &record);

		if (!class)
			return false;
		packet->nr_events++;
		packet->tags |= class->plan->tags;
	}
	packet->end = rest.begin;
	return true;
}
