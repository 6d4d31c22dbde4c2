// SPDX-License-Identifier: GPL-2.0-only
#include "buffer/history.h"
#include "util/log.h"

struct held_packet {
	struct held_packet *next;
	struct packet packet;
	struct spool_piece events;
};

/**
 * struct progress - how far a stream has been written out, or counted
 * @events: so far
 * @overwritten: what is missing before the first of them
 * @missing: what is missing before the last
 */
struct progress {
	u64 events;
	u64 overwritten;
	u64 missing;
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
 * @passed: what has gone to &history.overflow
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
	struct progress passed;
};

static size_t held_size(const struct packet *packet)
{
	return sizeof(struct held_packet) + packet->size;
}

/* All that the stream is missing before @packet. */
static u64 missing_before(const struct history_stream *stream,
			  const struct packet *packet)
{
	return packet->lost - stream->lost_before + stream->dropped;
}

static void count_packet(const struct history_stream *stream,
			 const struct packet *packet, struct progress *progress,
			 struct history_figures *sum)
{
	u64 missing = missing_before(stream, packet);

	if (!progress->events)
		progress->overwritten = missing;
	if (missing > progress->missing || packet->gap)
		sum->covered_from = max_u64(sum->covered_from, packet->begin);
	progress->missing = missing;
	progress->events += packet->nr_events;

	sum->begin = min_u64(sum->begin, packet->begin);
	sum->events += packet->nr_events;
	sum->bytes += packet->size;
	sum->gaps += packet->gap;
	sum->tags |= packet->tags;
}

static int write_packet(const struct history_stream *stream,
			struct packet packet, struct packet_sink *sink)
{
	packet.lost = missing_before(stream, &packet);
	return sink->put(sink, &packet);
}

static int write_held(const struct history_stream *stream,
		      const struct held_packet *held, struct packet_sink *sink)
{
	u8 *events __autofree = xrealloc(NULL, held->packet.size);
	struct packet packet = held->packet;
	int err = spool_read(&held->events, events);

	packet.events = events;
	return err ? fail_with(err,
			       "cannot read the flight recorder's events") :
		     write_packet(stream, packet, sink);
}

/* @held is NULL for a packet that has its events with it. */
static void pass_on(struct history *history, struct history_stream *stream,
		    const struct packet *packet, const struct held_packet *held)
{
	struct packet_sink *sink = history->overflow;

	if (!sink) {
		stream->dropped += packet->nr_events;
		return;
	}
	if (!history->overflow_failed)
		history->overflow_failed =
			held ? write_held(stream, held, sink) :
			       write_packet(stream, *packet, sink);
	count_packet(stream, packet, &stream->passed, &history->passed);
}

static void remove_first(struct history_stream *stream)
{
	struct held_packet *first = stream->first;

	if (first == stream->after_hole)
		stream->after_hole = NULL;
	stream->first = first->next;
	stream->size -= held_size(&first->packet);
	spool_put(&first->events);
	free(first);
}

static void pass_first_on(struct history *history,
			  struct history_stream *stream)
{
	pass_on(history, stream, &stream->first->packet, stream->first);
	remove_first(stream);
}

/* Once a part of the stream has been passed on, the rest must have no hole. */
static void drop_first(struct history *history, struct history_stream *stream)
{
	if (stream->passed.events) {
		pass_first_on(history, stream);
		return;
	}
	stream->dropped += stream->first->packet.nr_events;
	remove_first(stream);
}

static void remove_all(struct history_stream *stream)
{
	while (stream->first)
		remove_first(stream);
}

static void append(struct history_stream *stream, const struct packet *packet,
		   const struct spool_piece *events)
{
	struct held_packet *held = xzalloc(sizeof(*held));

	*held = (struct held_packet){ .packet = *packet, .events = *events };
	held->packet.events = NULL;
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

static void trim(struct history *history, struct history_stream *stream)
{
	while (!history->is_pinned && stream->first &&
	       stream->size - held_size(&stream->first->packet) >=
		       history->limit)
		drop_first(history, stream);
}

static bool has_old_packets(const struct history *history,
			    const struct history_stream *stream)
{
	return !history->is_pinned && stream->after_hole && stream->first &&
	       stream->first != stream->after_hole;
}

/* If the kernel has overwritten what followed the old packets, they are of no use. */
static void end_filling(struct history *history, struct history_stream *stream,
			const struct packet *end)
{
	while (end->overwritten > stream->end.overwritten &&
	       has_old_packets(history, stream))
		drop_first(history, stream);
	stream->end = *end;
	stream->filled = 0;
	stream->after_hole = NULL;
}

/* Makes room at the cost of the stream's own oldest packets. */
static bool store(struct history *history, struct history_stream *stream,
		  const struct packet *packet, bool is_after_hole)
{
	struct spool_piece events;

	while (!spool_add(history->spool,
			  stream->first ? &stream->last->events : NULL,
			  packet->events, packet->size, &events)) {
		if (!stream->first)
			return false;
		if ((is_after_hole && !history->is_pinned) ||
		    has_old_packets(history, stream))
			drop_first(history, stream);
		else
			pass_first_on(history, stream);
	}
	append(stream, packet, &events);
	return true;
}

static int put_packet(struct packet_sink *sink, const struct packet *packet)
{
	struct history *history = container_of(sink, struct history, sink);
	struct history_stream *stream = find_stream(history, packet);
	/* ftrace never overwrites the page that was being read: that is old too. */
	bool is_after_hole = stream->first &&
			     packet->lost > stream->last->packet.lost &&
			     stream->filled <= 2 * history->page_size;

	if (!packet->size) {
		end_filling(history, stream, packet);
		return 0;
	}

	if (!store(history, stream, packet, is_after_hole))
		pass_on(history, stream, packet, NULL);
	else if (is_after_hole)
		stream->after_hole = stream->last;
	stream->filled += packet->size;
	trim(history, stream);
	return 0;
}

/* Returns how many events had to leave. They count as overwritten from now on. */
u64 history_end_overflow(struct history *history)
{
	u64 count = history->passed.events;
	struct history_stream **stream;

	vec_for_each(stream, &history->streams) {
		(*stream)->dropped += (*stream)->passed.events;
		(*stream)->passed = (struct progress){};
	}
	history->overflow = NULL;
	history->overflow_failed = false;
	history->passed = (struct history_figures){ .begin = ~0ull };
	return count;
}

void history_unpin(struct history *history)
{
	struct history_stream **stream;

	history->is_pinned = false;
	vec_for_each(stream, &history->streams)
		trim(history, *stream);
}

/* Each filling must end with the packets that end the streams. */
void history_init(struct history *history, struct spool *spool, u64 limit,
		  u64 page_size)
{
	*history = (struct history){ .sink.put = put_packet,
				     .spool = spool,
				     .limit = limit,
				     .page_size = page_size,
				     .passed.begin = ~0ull };
}

void history_copy(struct history *to, const struct history *from)
{
	const struct held_packet *held;
	struct history_stream **stream;

	history_init(to, from->spool, from->limit, from->page_size);
	vec_for_each(stream, &from->streams) {
		struct history_stream *copy = find_stream(to, &(*stream)->end);

		*copy = **stream;
		copy->first = NULL;
		copy->size = 0;
		for (held = (*stream)->first; held; held = held->next) {
			spool_get(&held->events);
			append(copy, &held->packet, &held->events);
		}
	}
}

static void measure_stream(const struct history_stream *stream,
			   struct history_figures *sum)
{
	u64 missing = missing_before(stream, &stream->end);
	struct progress progress = stream->passed;
	const struct held_packet *held;

	for (held = stream->first; held; held = held->next)
		count_packet(stream, &held->packet, &progress, sum);
	if (!progress.events && stream->dropped)
		progress.overwritten = missing;
	sum->overwritten += progress.overwritten;
	sum->lost += missing - progress.overwritten;
	sum->gaps += stream->end.gap;
}

/* What has been passed on counts too. */
struct history_figures history_measure(const struct history *history)
{
	struct history_figures sum = history->passed;
	struct history_stream **stream;

	vec_for_each(stream, &history->streams)
		measure_stream(*stream, &sum);
	return sum;
}

/* What was overwritten shows as a loss before a stream's first event. */
int history_replay(const struct history *history, struct packet_sink *sink)
{
	const struct held_packet *held;
	struct history_stream **stream;

	vec_for_each(stream, &history->streams) {
		for (held = (*stream)->first; held; held = held->next)
			if (write_held(*stream, held, sink))
				return -1;
		if (write_packet(*stream, (*stream)->end, sink))
			return -1;
	}
	return 0;
}

/* Forgets the losses too. */
void history_clear(struct history *history)
{
	struct history_stream **stream;

	vec_for_each(stream, &history->streams) {
		remove_all(*stream);
		(*stream)->dropped = 0;
		(*stream)->lost_before = (*stream)->end.lost;
		(*stream)->end.gap = false;
	}
}

void history_free(struct history *history)
{
	struct history_stream **stream;

	vec_for_each(stream, &history->streams) {
		remove_all(*stream);
		free(*stream);
	}
	free(history->streams.items);
	*history = (struct history){};
}
