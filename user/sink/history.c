// SPDX-License-Identifier: GPL-2.0-only
#include "sink/history.h"

struct held_packet {
	struct held_packet *next;
	struct packet packet;
	u8 events[];
};

/**
 * struct history_stream - one lane of one CPU
 * @first: its oldest packet, or NULL
 * @last: its newest
 * @size: of them all
 * @dropped: events of the packets that it has let go
 * @lost_before: what it had lost when it was cleared
 * @end: the packet that ends it, as of the last filling
 * @filled: bytes that have come since that one
 * @after_hole: the packet after a loss at the start of those, or NULL
 */
struct history_stream {
	struct held_packet *first;
	struct held_packet *last;
	u64 size;
	u64 dropped;
	u64 lost_before;
	struct packet end;
	u64 filled;
	const struct held_packet *after_hole;
};

static size_t held_size(const struct packet *packet)
{
	return sizeof(struct held_packet) + packet->size;
}

static void drop_first(struct history_stream *stream)
{
	struct held_packet *first = stream->first;

	if (first == stream->after_hole)
		stream->after_hole = NULL;
	stream->first = first->next;
	stream->size -= held_size(&first->packet);
	stream->dropped += first->packet.nr_events;
	free(first);
}

static void drop_all(struct history_stream *stream)
{
	while (stream->first)
		drop_first(stream);
}

static void append(struct history_stream *stream, const struct packet *packet)
{
	struct held_packet *held = xrealloc(NULL, held_size(packet));

	*held = (struct held_packet){ .packet = *packet };
	held->packet.events = memcpy(held->events, packet->events,
				     packet->size);
	*(stream->first ? &stream->last->next : &stream->first) = held;
	stream->last = held;
	stream->size += held_size(packet);
}

static struct history_stream *find_stream(struct history *history,
					  const struct packet *packet)
{
	struct history_stream **known, *stream;

	vec_for_each(known, &history->streams)
		if ((*known)->end.cpu == packet->cpu &&
		    (*known)->end.lane == packet->lane)
			return *known;

	stream = xzalloc(sizeof(*stream));
	stream->end = (struct packet){ .lane = packet->lane,
				       .cpu = packet->cpu };
	vec_push(&history->streams, stream);
	return stream;
}

static void trim(const struct history *history, struct history_stream *stream)
{
	while (!history->is_pinned && stream->first &&
	       stream->size - held_size(&stream->first->packet) >=
		       history->limit)
		drop_first(stream);
}

/* If the kernel has overwritten what followed the old packets, they are of no use. */
static void end_filling(const struct history *history,
			struct history_stream *stream, const struct packet *end)
{
	if (!history->is_pinned && end->overwritten > stream->end.overwritten)
		while (stream->after_hole && stream->first &&
		       stream->first != stream->after_hole)
			drop_first(stream);
	stream->end = *end;
	stream->filled = 0;
	stream->after_hole = NULL;
}

static int put_packet(struct packet_sink *sink, const struct packet *packet)
{
	struct history *history = container_of(sink, struct history, sink);
	struct history_stream *stream = find_stream(history, packet);
	bool follows_loss = stream->first &&
			    packet->lost > stream->last->packet.lost;

	if (!packet->size) {
		end_filling(history, stream, packet);
		return 0;
	}

	append(stream, packet);
	/* ftrace never overwrites the page that was being read: that is old too. */
	if (follows_loss && stream->filled <= 2 * history->page_size)
		stream->after_hole = stream->last;
	stream->filled += packet->size;
	trim(history, stream);
	return 0;
}

void history_unpin(struct history *history)
{
	struct history_stream **stream;

	history->is_pinned = false;
	vec_for_each(stream, &history->streams)
		trim(history, *stream);
}

/* Each filling must end with the packets that end the streams. */
void history_init(struct history *history, u64 limit, u64 page_size)
{
	*history = (struct history){ .sink.put = put_packet,
				     .limit = limit,
				     .page_size = page_size };
}

void history_copy(struct history *to, const struct history *from)
{
	const struct held_packet *held;
	struct history_stream **stream;

	history_init(to, from->limit, from->page_size);
	vec_for_each(stream, &from->streams) {
		struct history_stream *copy = find_stream(to, &(*stream)->end);

		*copy = **stream;
		copy->first = NULL;
		copy->size = 0;
		for (held = (*stream)->first; held; held = held->next)
			append(copy, &held->packet);
	}
}

/* All that the stream is missing before @packet. */
static u64 missing_before(const struct history_stream *stream,
			  const struct packet *packet)
{
	return packet->lost - stream->lost_before + stream->dropped;
}

static void measure_stream(const struct history_stream *stream,
			   struct history_figures *sum)
{
	const struct packet *first = stream->first ? &stream->first->packet :
						     &stream->end;
	u64 overwritten = stream->first ? missing_before(stream, first) : 0;
	const struct held_packet *held;
	u64 missing = 0;

	sum->overwritten += overwritten;
	sum->lost += missing_before(stream, &stream->end) - overwritten;
	sum->gaps += stream->end.gap;
	for (held = stream->first; held; held = held->next) {
		if (missing_before(stream, &held->packet) > missing ||
		    held->packet.gap)
			sum->covered_from = max_u64(sum->covered_from,
						    held->packet.begin);
		missing = missing_before(stream, &held->packet);
		sum->begin = min_u64(sum->begin, held->packet.begin);
		sum->events += held->packet.nr_events;
		sum->bytes += held->packet.size;
		sum->gaps += held->packet.gap;
		sum->tags |= held->packet.tags;
	}
}

struct history_figures history_measure(const struct history *history)
{
	struct history_figures sum = { .begin = ~0ull };
	struct history_stream **stream;

	vec_for_each(stream, &history->streams)
		measure_stream(*stream, &sum);
	return sum;
}

static int replay_packet(const struct history_stream *stream,
			 struct packet packet, struct packet_sink *sink)
{
	packet.lost = missing_before(stream, &packet);
	return sink->put(sink, &packet);
}

/* What was overwritten shows as a loss before a stream's first event. */
int history_replay(const struct history *history, struct packet_sink *sink)
{
	const struct held_packet *held;
	struct history_stream **stream;

	vec_for_each(stream, &history->streams) {
		for (held = (*stream)->first; held; held = held->next)
			if (replay_packet(*stream, held->packet, sink))
				return -1;
		if (replay_packet(*stream, (*stream)->end, sink))
			return -1;
	}
	return 0;
}

/* Forgets the losses too. */
void history_clear(struct history *history)
{
	struct history_stream **stream;

	vec_for_each(stream, &history->streams) {
		drop_all(*stream);
		(*stream)->dropped = 0;
		(*stream)->lost_before = (*stream)->end.lost;
		(*stream)->end.gap = false;
	}
}

void history_free(struct history *history)
{
	struct history_stream **stream;

	vec_for_each(stream, &history->streams) {
		drop_all(*stream);
		free(*stream);
	}
	free(history->streams.items);
	*history = (struct history){};
}
