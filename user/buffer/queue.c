// SPDX-License-Identifier: GPL-2.0-only
#include "buffer/queue.h"

struct queued_packet {
	struct queued_packet *next;
	struct packet packet;
	u8 events[];
};

struct queued_stream {
	struct packet_source source;
	u32 lane;
	/* The packet that the event reader is reading. */
	struct queued_packet *lent;
	struct queued_packet *first;
	struct queued_packet *last;
};

static int next_packet(struct packet_source *source, struct packet *packet)
{
	struct queued_stream *stream =
		container_of(source, struct queued_stream, source);

	free(stream->lent);
	stream->lent = stream->first;
	if (!stream->lent)
		return 0;
	stream->first = stream->lent->next;
	*packet = stream->lent->packet;
	return 1;
}

static struct queued_stream *find_stream(struct packet_queue *queue,
					 const struct packet *packet)
{
	struct queued_stream **known, *stream;

	vec_for_each(known, &queue->streams)
		if ((*known)->source.cpu == packet->cpu &&
		    (*known)->lane == packet->lane)
			return *known;

	stream = xzalloc(sizeof(*stream));
	stream->source = (struct packet_source){ next_packet, packet->cpu,
						 "the live trace" };
	stream->lane = packet->lane;
	vec_push(&queue->streams, stream);
	event_reader_add_stream(&queue->reader, queue->trace, &stream->source);
	return stream;
}

static int put_packet(struct packet_sink *sink, const struct packet *packet)
{
	struct packet_queue *queue = container_of(sink, struct packet_queue,
						  sink);
	struct queued_stream *stream = find_stream(queue, packet);
	struct queued_packet *copy = xzalloc(sizeof(*copy) + packet->size);

	copy->packet = *packet;
	copy->packet.events = copy->events;
	if (packet->size)
		memcpy(copy->events, packet->events, packet->size);
	*(stream->first ? &stream->last->next : &stream->first) = copy;
	stream->last = copy;
	queue->latest = max_u64(queue->latest, packet->end);
	return 0;
}

/* @trace and @names stay the caller's, and may grow. */
void packet_queue_init(struct packet_queue *queue, const struct trace *trace,
		       const struct task_names *names)
{
	*queue = (struct packet_queue){ .sink.put = put_packet,
					.trace = trace,
					.reader.task_names = names };
}

/*
 * Call this when every stream has been flushed. It returns the time up to which
 * no event is missing: whatever is older than an event of the round before had
 * happened before this round began. That holds for any clock.
 */
u64 packet_queue_end_round(struct packet_queue *queue)
{
	u64 settled = queue->settled;

	queue->settled = queue->latest;
	return settled;
}

void packet_queue_free(struct packet_queue *queue)
{
	struct queued_stream **stream;
	struct packet packet;

	vec_for_each(stream, &queue->streams) {
		while (next_packet(&(*stream)->source, &packet))
			continue;
		free(*stream);
	}
	free(queue->streams.items);
	event_reader_free(&queue->reader);
}
