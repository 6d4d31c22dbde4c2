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
	/* The packet that the event reader is using. next_packet() frees it. */
	struct queued_packet *current;
	struct queued_packet *first;
	struct queued_packet *last;
};

static int next_packet(struct packet_source *source, struct packet *packet)
{
	struct queued_stream *stream =
		container_of(source, struct queued_stream, source);

	free(stream->current);
	stream->current = stream->first;
	if (!stream->current)
		return 0;
	stream->first = stream->current->next;
	*packet = stream->current->packet;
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

/* The caller still owns @trace and @names, and may add to them later. */
void packet_queue_init(struct packet_queue *queue, const struct trace *trace,
		       const struct task_names *names)
{
	*queue = (struct packet_queue){ .sink.put = put_packet,
					.trace = trace,
					.reader.task_names = names };
}

/*
 * Call this after every stream has been flushed. Returns a time up to which all
 * events have been queued, namely the latest timestamp of the previous round.
 * Any event older than that occurred before this round's flush began, so the
 * flush included it. This holds for any trace clock.
 */
u64 packet_queue_end_round(struct packet_queue *queue)
{
	u64 previous_latest = queue->previous_latest;

	queue->previous_latest = queue->latest;
	return previous_latest;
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
