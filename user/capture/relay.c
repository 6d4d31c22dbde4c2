// SPDX-License-Identifier: GPL-2.0-only
/* Passes one CPU's packets from the module's mapped relay buffers to a sink. */
#include <errno.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

#include "capture/relay.h"
#include "util/io.h"
#include "util/log.h"

/**
 * struct relay_stream - the stream of one lane on one CPU
 * @id: the lane and the CPU
 * @fd: the stream's file
 * @geometry: the size and number of its sub-buffers
 * @map: the mapped buffer; NULL if the lane is not in use
 * @budget: the most packets to pass in one pump; more than can ever be waiting
 * @next_seq_num: the sequence number of the next packet, if none is missing
 * @gap: the instance watch reported a gap, and no packet has carried it yet
 * @passed: the bytes of the oldest packet that a flush has passed to the sink
 * @passed_events: the number of events in @passed
 * @passed_time: the timestamp of the last event in @passed
 * @overwritten: the events that were overwritten before they could be passed
 * @accounted: @overwritten plus all events that were passed
 * @last: the result of the last RINGTAP_IOC_SYNC
 */
struct relay_stream {
	struct ringtap_stream_id id;
	int fd;
	struct ringtap_buffers geometry;
	u8 *map;
	u64 budget;
	u64 next_seq_num;
	bool gap;
	size_t passed;
	u32 passed_events;
	u64 passed_time;
	u64 overwritten;
	u64 accounted;
	struct ringtap_sync last;
};

struct relay_tap {
	struct tap tap;
	const struct schema *schema;
	struct instance_watch *watch;
	u64 gaps_seen;
	struct relay_stream streams[RINGTAP_NR_LANES];
};

static size_t map_size(const struct relay_stream *stream)
{
	return (size_t)stream->geometry.subbuf_size *
	       stream->geometry.nr_subbufs;
}

static const struct ringtap_subbuf *subbuf_at(const struct relay_stream *stream,
					      u32 index)
{
	return (const void *)(stream->map +
			      (size_t)(index % stream->geometry.nr_subbufs) *
				      stream->geometry.subbuf_size);
}

static int sync_stream(struct relay_stream *stream, u32 release,
		       enum pump_mode mode)
{
	stream->last = (struct ringtap_sync){
		.flags = mode == PUMP_FULL ? 0 : RINGTAP_SYNC_FLUSH,
		.release = release
	};
	if (ioctl(stream->fd, RINGTAP_IOC_SYNC, &stream->last))
		return fail_with(errno, "cannot read the buffer of CPU %u",
				 stream->id.cpu);
	if (stream->last.state & RINGTAP_STREAM_OVERWRITTEN) {
		stream->passed = 0;
		stream->passed_events = 0;
	}
	return 0;
}

static int pass(struct relay_stream *stream, struct packet *packet,
		struct packet_sink *sink)
{
	packet->gap |= stream->gap;
	stream->gap = false;
	return sink->put(sink, packet);
}

/*
 * Fills @packet with the part of @subbuf that has not been passed to the sink
 * yet.
 */
static void take_packet(struct relay_stream *stream,
			const struct ringtap_subbuf *subbuf,
			struct packet *packet)
{
	u64 missed = subbuf->nr_earlier + stream->passed_events -
		     stream->accounted;

	packet_from_subbuf(packet, subbuf, &stream->next_seq_num);
	if (stream->passed)
		packet->begin = stream->passed_time;
	packet->events += stream->passed;
	packet->size -= stream->passed;
	packet->nr_events -= stream->passed_events;

	stream->overwritten += missed;
	stream->accounted += missed;
	packet->lost += stream->overwritten;
	/*
	 * In overwrite mode, missing packets are not a gap: their events are
	 * counted above.
	 */
	packet->gap &= !(stream->geometry.flags & RINGTAP_BUFFERS_OVERWRITE);
}

static int pass_finished(struct relay_stream *stream,
			 const struct ringtap_subbuf *subbuf,
			 struct packet_sink *sink)
{
	struct packet packet;

	take_packet(stream, subbuf, &packet);
	stream->passed = 0;
	stream->passed_events = 0;
	stream->accounted += packet.nr_events;
	return packet.size ? pass(stream, &packet, sink) : 0;
}

/*
 * Passes the committed part of a packet that the module is still writing. Its
 * header has no end time or event count yet, so the events are parsed to find
 * them.
 */
static int pass_unfinished(struct relay_tap *relay, struct relay_stream *stream,
			   const struct ringtap_subbuf *subbuf,
			   size_t committed, struct packet_sink *sink)
{
	struct packet packet;

	take_packet(stream, subbuf, &packet);
	packet.size = committed - stream->passed;
	if (!packet_measure(&packet, relay->schema))
		return fail(
			"the module wrote an event on CPU %u that cannot be read",
			stream->id.cpu);

	stream->passed = committed;
	stream->passed_events += packet.nr_events;
	stream->passed_time = packet.end;
	stream->accounted += packet.nr_events;
	return pass(stream, &packet, sink);
}

static int pass_end(struct relay_stream *stream, struct packet_sink *sink)
{
	struct packet end = {
		.lane = stream->id.lane,
		.cpu = stream->id.cpu,
		.lost = stream->last.lost + stream->overwritten,
		.overwritten = stream->id.lane == RINGTAP_LANE_RING ?
				       stream->last.lost -
					       stream->last.unencodable :
				       stream->overwritten,
		.gap = stream->last.state & RINGTAP_STREAM_GAP,
	};

	return pass(stream, &end, sink);
}

static int pump_in_place(struct relay_tap *relay, struct relay_stream *stream,
			 struct packet_sink *sink, enum pump_mode mode)
{
	const struct ringtap_sync *sync = &stream->last;
	/*
	 * The budget stops a stream that never empties from starving the other
	 * lane.
	 */
	u64 budget = mode == PUMP_END ? ~0ull : stream->budget;
	u32 release = 0, i;

	for (;;) {
		if (stream->id.lane == RINGTAP_LANE_RING)
			stream->gap |= instance_watch_has_gap(
				relay->watch, &relay->gaps_seen);
		if (sync_stream(stream, release, mode))
			return -1;
		if (!sync->ready || !budget)
			break;
		/*
		 * Release sub-buffers in batches, so that the writer can reuse
		 * them early.
		 */
		release = min_u64(min_u64(sync->ready, budget),
				  max_u64(stream->geometry.nr_subbufs / 4, 2));
		for (i = 0; i < release; i++)
			if (pass_finished(stream,
					  subbuf_at(stream, sync->first + i),
					  sink))
				return -1;
		budget -= release;
	}
	return sync->committed > stream->passed ?
		       pass_unfinished(relay, stream,
				       subbuf_at(stream, sync->first),
				       sync->committed, sink) :
		       0;
}

/*
 * In overwrite mode, the writer does not wait for the reader. So copy each
 * sub-buffer first, and then ask the module whether it was overwritten during
 * the copy.
 */
static int pump_copies(struct relay_tap *relay, struct relay_stream *stream,
		       struct packet_sink *sink, enum pump_mode mode)
{
	struct ringtap_subbuf *copy __autofree =
		xzalloc(stream->geometry.subbuf_size);
	int err = sync_stream(stream, 0, mode);
	u64 budget;

	for (budget = stream->budget; !err && budget; budget--) {
		const struct ringtap_sync seen = stream->last;

		if (!seen.ready && seen.committed <= stream->passed)
			break;
		memcpy(copy, subbuf_at(stream, seen.first),
		       stream->geometry.subbuf_size);
		err = sync_stream(stream, !!seen.ready, mode);
		if (err || stream->last.state & RINGTAP_STREAM_OVERWRITTEN)
			continue;
		if (!seen.ready)
			return pass_unfinished(relay, stream, copy,
					       seen.committed, sink);
		err = pass_finished(stream, copy, sink);
	}
	return err;
}

static int pump(struct tap *tap, struct packet_sink *sink, enum pump_mode mode)
{
	struct relay_tap *relay = container_of(tap, struct relay_tap, tap);
	struct relay_stream *stream;

	tap->steps_back = 0;
	tap->lost = 0;
	tap->unencodable = 0;
	for (stream = relay->streams;
	     stream < relay->streams + RINGTAP_NR_LANES; stream++) {
		bool overwrites = stream->geometry.flags &
				  RINGTAP_BUFFERS_OVERWRITE;

		if (!stream->map)
			continue;
		if ((overwrites ? pump_copies : pump_in_place)(relay, stream,
							       sink, mode) ||
		    (mode >= PUMP_CUT && pass_end(stream, sink)))
			return -1;
		tap->steps_back += stream->last.steps_back;
		tap->lost += stream->last.lost;
		tap->unencodable += stream->last.unencodable;
	}
	return 0;
}

static void count_direct(struct tap *tap, u64 *events, u64 *lost)
{
	struct relay_stream *stream = &container_of(tap, struct relay_tap, tap)
					       ->streams[RINGTAP_LANE_DIRECT];

	if (!stream->map || sync_stream(stream, 0, PUMP_FULL))
		return;
	*events += stream->last.written;
	*lost += stream->last.lost;
}

static void close_tap(struct tap *tap)
{
	struct relay_tap *relay = container_of(tap, struct relay_tap, tap);
	size_t lane;
	int i;

	for (lane = 0; lane < RINGTAP_NR_LANES; lane++)
		if (relay->streams[lane].map)
			munmap(relay->streams[lane].map,
			       map_size(&relay->streams[lane]));
	for (i = 0; i < tap->nr_fds; i++)
		close(tap->fds[i].fd);
	free(relay);
}

static int watch_fd(struct tap *tap, int fd)
{
	if (fd >= 0)
		tap->fds[tap->nr_fds++] = (struct pollfd){ .fd = fd,
							   .events = POLLIN };
	return fd;
}

/* Returns 0 or a negative errno. */
static int open_stream(struct relay_tap *relay, struct relay_stream *stream,
		       const struct capture *capture)
{
	/* A small ring may grow to the requested size later. */
	u64 waiting = stream->id.lane == RINGTAP_LANE_RING ?
			      max_u64(capture->config.ftrace->ring_size,
				      capture->config.buffer_size) :
			      0;
	void *map;

	stream->fd = watch_fd(&relay->tap,
			      ioctl(capture->notification_fd,
				    RINGTAP_IOC_OPEN_STREAM, &stream->id));
	if (stream->fd < 0)
		return -errno;
	/* Page faults would slow a reader down in its first burst of events. */
	map = mmap(NULL, map_size(stream), PROT_READ,
		   MAP_SHARED |
			   (capture->config.keeps_newest ? 0 : MAP_POPULATE),
		   stream->fd, 0);
	if (map == MAP_FAILED)
		return -errno;
	stream->map = map;
	stream->budget = 2 * (waiting / stream->geometry.subbuf_size +
			      stream->geometry.nr_subbufs);
	return 0;
}

struct tap *relay_tap_open(const struct capture *capture,
			   const struct ringtap_buffers lanes[RINGTAP_NR_LANES],
			   u32 cpu)
{
	struct relay_tap *relay = xzalloc(sizeof(*relay));
	u32 lane;
	int err;

	relay->tap.pump = pump;
	relay->tap.count_direct = count_direct;
	relay->tap.close = close_tap;
	relay->schema = &capture->config.trace->schema;
	relay->watch = capture->watch;

	/*
	 * trace_pipe_raw is only polled, never read. The module cannot wait on
	 * the ring itself, so the reader must wake up and ask the module to
	 * drain it.
	 */
	err = watch_fd(&relay->tap,
		       instance_open_cpu(&capture->config.ftrace->instance,
					 cpu));
	for (lane = 0; err >= 0 && lane < RINGTAP_NR_LANES; lane++) {
		relay->streams[lane] = (struct relay_stream){
			.id = { lane, cpu }, .geometry = lanes[lane]
		};
		if (lanes[lane].nr_subbufs)
			err = open_stream(relay, &relay->streams[lane],
					  capture);
	}
	watch_fd(&relay->tap, instance_watch_fd(capture->watch));
	relay->tap.spill_fd = relay->streams[RINGTAP_LANE_RING].fd;
	if (err >= 0)
		return &relay->tap;

	log_error(err, "cannot open the buffers of CPU %u", cpu);
	close_tap(&relay->tap);
	return NULL;
}
