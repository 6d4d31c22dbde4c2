// SPDX-License-Identifier: GPL-2.0-only
#include "buffer/history.h"
#include "util/log.h"

struct held_packet {
	struct held_packet *next;
	struct packet packet;
	struct spool_piece events;
};

/**
 * struct stream_counts - running totals over the packets of one stream
 * @events: the number of events counted so far
 * @overwritten: the number of events missing before the first packet counted
 * @missing: the number of events missing before the last packet counted
 */
struct stream_counts {
	u64 events;
	u64 overwritten;
	u64 missing;
};

/**
 * struct history_stream - the packets of one lane on one CPU
 * @first: the oldest packet, or NULL
 * @last: the newest packet; valid only if @first is not NULL
 * @size: the total size of the packets, as held_size() counts it
 * @dropped: the number of events in the packets that were dropped
 * @lost_at_clear: the stream's total of lost events at the last history_clear()
 * @end: the empty packet that ended the last fill
 * @filled: the bytes of events received in the current fill
 * @after_loss: the first packet after a loss at the start of the current fill,
 *              or NULL. The packets before it are stale.
 * @overflowed: totals of the packets written to &history.overflow
 */
struct history_stream {
	struct held_packet *first;
	struct held_packet *last;
	u64 size;
	u64 dropped;
	u64 lost_at_clear;
	struct packet end;
	u64 filled;
	const struct held_packet *after_loss;
	struct stream_counts overflowed;
};

static size_t held_size(const struct packet *packet)
{
	return sizeof(struct held_packet) + packet->size;
}

/* Returns the number of events lost or dropped before @packet in @stream. */
static u64 missing_before(const struct history_stream *stream,
			  const struct packet *packet)
{
	return packet->lost - stream->lost_at_clear + stream->dropped;
}

static void count_packet(const struct history_stream *stream,
			 const struct packet *packet,
			 struct stream_counts *counts,
			 struct history_stats *sum)
{
	u64 missing = missing_before(stream, packet);

	if (!counts->events)
		counts->overwritten = missing;
	if (missing > counts->missing || packet->gap)
		sum->covered_from = max_u64(sum->covered_from, packet->begin);
	counts->missing = missing;
	counts->events += packet->nr_events;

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

/*
 * Writes a packet for which there is no room to the overflow sink, or drops it
 * if there is no such sink. If @held is NULL, the events are at
 * @packet->events; otherwise they are read from the spool.
 */
static void evict(struct history *history, struct history_stream *stream,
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
	count_packet(stream, packet, &stream->overflowed, &history->overflowed);
}

static void remove_first(struct history_stream *stream)
{
	struct held_packet *first = stream->first;

	if (first == stream->after_loss)
		stream->after_loss = NULL;
	stream->first = first->next;
	stream->size -= held_size(&first->packet);
	spool_put(&first->events);
	free(first);
}

static void evict_first(struct history *history, struct history_stream *stream)
{
	evict(history, stream, &stream->first->packet, stream->first);
	remove_first(stream);
}

/*
 * Drops the oldest packet. If earlier packets of the stream went to the
 * overflow sink, this packet goes there too, so that the snapshot has no hole.
 */
static void drop_first(struct history *history, struct history_stream *stream)
{
	if (stream->overflowed.events) {
		evict_first(history, stream);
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

static bool has_stale_packets(const struct history *history,
			      const struct history_stream *stream)
{
	return !history->is_pinned && stream->after_loss && stream->first &&
	       stream->first != stream->after_loss;
}

/*
 * Ends a fill of @stream. If the kernel has overwritten the events that
 * followed the stale packets, those packets are useless, so they are dropped.
 */
static void end_fill(struct history *history, struct history_stream *stream,
		     const struct packet *end)
{
	while (end->overwritten > stream->end.overwritten &&
	       has_stale_packets(history, stream))
		drop_first(history, stream);
	stream->end = *end;
	stream->filled = 0;
	stream->after_loss = NULL;
}

/*
 * Adds @packet to the spool, and removes the stream's own oldest packets as
 * needed to make room. Returns false if @packet does not fit even then.
 */
static bool store_packet(struct history *history, struct history_stream *stream,
			 const struct packet *packet, bool is_after_loss)
{
	struct spool_piece events;

	while (!spool_add(history->spool,
			  stream->first ? &stream->last->events : NULL,
			  packet->events, packet->size, &events)) {
		if (!stream->first)
			return false;
		if ((is_after_loss && !history->is_pinned) ||
		    has_stale_packets(history, stream))
			drop_first(history, stream);
		else
			evict_first(history, stream);
	}
	append(stream, packet, &events);
	return true;
}

static int put_packet(struct packet_sink *sink, const struct packet *packet)
{
	struct history *history = container_of(sink, struct history, sink);
	struct history_stream *stream = find_stream(history, packet);
	/*
	 * A loss within the first two pages counts as the start of the fill.
	 * ftrace never overwrites the reader page, so a page of stale events
	 * can precede the loss.
	 */
	bool is_after_loss = stream->first &&
			     packet->lost > stream->last->packet.lost &&
			     stream->filled <= 2 * history->page_size;

	if (!packet->size) {
		end_fill(history, stream, packet);
		return 0;
	}

	if (!store_packet(history, stream, packet, is_after_loss))
		evict(history, stream, packet, NULL);
	else if (is_after_loss)
		stream->after_loss = stream->last;
	stream->filled += packet->size;
	trim(history, stream);
	return 0;
}

/*
 * Detaches the overflow sink. Returns the number of events that were written to
 * it, which later snapshots count as overwritten.
 */
u64 history_end_overflow(struct history *history)
{
	u64 count = history->overflowed.events;
	struct history_stream **stream;

	vec_for_each(stream, &history->streams) {
		(*stream)->dropped += (*stream)->overflowed.events;
		(*stream)->overflowed = (struct stream_counts){};
	}
	history->overflow = NULL;
	history->overflow_failed = false;
	history->overflowed = (struct history_stats){ .begin = ~0ull };
	return count;
}

void history_unpin(struct history *history)
{
	struct history_stream **stream;

	history->is_pinned = false;
	vec_for_each(stream, &history->streams)
		trim(history, *stream);
}

/* The caller must end each fill with an empty packet for every stream. */
void history_init(struct history *history, struct spool *spool, u64 limit,
		  u64 page_size)
{
	*history = (struct history){ .sink.put = put_packet,
				     .spool = spool,
				     .limit = limit,
				     .page_size = page_size,
				     .overflowed.begin = ~0ull };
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
			   struct history_stats *sum)
{
	u64 missing = missing_before(stream, &stream->end);
	struct stream_counts counts = stream->overflowed;
	const struct held_packet *held;

	for (held = stream->first; held; held = held->next)
		count_packet(stream, &held->packet, &counts, sum);
	if (!counts.events && stream->dropped)
		counts.overwritten = missing;
	sum->overwritten += counts.overwritten;
	sum->lost += missing - counts.overwritten;
	sum->gaps += stream->end.gap;
}

/* The result includes the packets already written to the overflow sink. */
struct history_stats history_measure(const struct history *history)
{
	struct history_stats sum = history->overflowed;
	struct history_stream **stream;

	vec_for_each(stream, &history->streams)
		measure_stream(*stream, &sum);
	return sum;
}

/*
 * Writes all packets to @sink. Overwritten events appear as a loss before the
 * first event of their stream.
 */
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

/* Removes all packets, and also resets the counts of lost events. */
void history_clear(struct history *history)
{
	struct history_stream **stream;

	vec_for_each(stream, &history->streams) {
		remove_all(*stream);
		(*stream)->dropped = 0;
		(*stream)->lost_at_clear = (*stream)->end.lost;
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
