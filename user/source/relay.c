// SPDX-License-Identifier: GPL-2.0-only
/* Passes one CPU's packets on from the module's mapped buffers, uncopied. */
#include <errno.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

#include "source/relay.h"
#include "util/io.h"
#include "util/log.h"

/**
 * struct relay_stream - one lane of the CPU
 * @id: which
 * @fd: its file
 * @geometry: of its buffer
 * @map: that buffer; NULL if the lane is not in use
 * @budget: more packets than can be waiting at one time
 * @next_seq_num: the number that means no gap
 * @passed: how much of the oldest packet a flush has passed on already
 * @passed_events: how many events that was
 * @passed_time: the time of the last of them
 */
struct relay_stream {
	struct ringtap_stream_id id;
	int fd;
	struct ringtap_buffers geometry;
	u8 *map;
	u64 budget;
	u64 next_seq_num;
	size_t passed;
	u32 passed_events;
	u64 passed_time;
};

struct relay_tap {
	struct tap tap;
	const struct schema *schema;
	struct relay_stream streams[RINGTAP_NR_LANES];
};

static size_t map_size(const struct relay_stream *stream)
{
	return (size_t)stream->geometry.subbuf_size *
	       stream->geometry.nr_subbufs;
}

/* The part of a sub-buffer's packet that has not been passed on. */
static void take_packet(struct relay_stream *stream, u32 index,
			struct packet *packet)
{
	const u8 *subbuf = stream->map +
			   (size_t)(index % stream->geometry.nr_subbufs) *
				   stream->geometry.subbuf_size;

	packet_from_subbuf(packet, (const struct ringtap_subbuf *)subbuf,
			   &stream->next_seq_num);
	if (stream->passed)
		packet->begin = stream->passed_time;
	packet->events += stream->passed;
	packet->size -= stream->passed;
	packet->nr_events -= stream->passed_events;
}

static int pass_finished(struct relay_stream *stream, u32 index,
			 struct packet_sink *sink)
{
	struct packet packet;

	take_packet(stream, index, &packet);
	stream->passed = 0;
	stream->passed_events = 0;
	return packet.size ? sink->put(sink, &packet) : 0;
}

/* The writer is still at work on this packet, and has not filled in its end. */
static int pass_unfinished(struct relay_tap *relay, struct relay_stream *stream,
			   const struct ringtap_sync *sync,
			   struct packet_sink *sink)
{
	struct packet packet;

	take_packet(stream, sync->first, &packet);
	packet.size = sync->committed - stream->passed;
	if (!packet_measure(&packet, relay->schema))
		return fail(
			"the module wrote an event on CPU %u that cannot be read",
			stream->id.cpu);

	stream->passed = sync->committed;
	stream->passed_events += packet.nr_events;
	stream->passed_time = packet.end;
	return sink->put(sink, &packet);
}

static int pass_end(struct relay_tap *relay, struct relay_stream *stream,
		    const struct ringtap_sync *sync, struct packet_sink *sink)
{
	const struct packet end = {
		.lane = stream->id.lane,
		.cpu = stream->id.cpu,
		.lost = sync->lost,
		.gap = sync->state & RINGTAP_STREAM_GAP,
	};

	relay->tap.steps_back += sync->steps_back;
	relay->tap.unencodable += sync->unencodable;
	return sink->put(sink, &end);
}

static int pump_stream(struct relay_tap *relay, struct relay_stream *stream,
		       struct packet_sink *sink, enum pump_mode mode)
{
	struct ringtap_sync sync = { .flags = mode == PUMP_FULL ?
						      0 :
						      RINGTAP_SYNC_FLUSH };
	/* A stream that fills as fast as it is read must not starve the other. */
	u64 budget = mode == PUMP_END ? ~0ull : stream->budget;
	u32 i;

	for (;;) {
		if (ioctl(stream->fd, RINGTAP_IOC_SYNC, &sync))
			return fail_with(errno,
					 "cannot read the buffer of CPU %u",
					 stream->id.cpu);
		if (!sync.ready || !budget)
			break;
		/* Giving some back early lets the writer go on meanwhile. */
		sync.release =
			min_u64(min_u64(sync.ready, budget),
				max_u64(stream->geometry.nr_subbufs / 4, 2));
		for (i = 0; i < sync.release; i++)
			if (pass_finished(stream, sync.first + i, sink))
				return -1;
		budget -= sync.release;
	}

	if (sync.committed > stream->passed &&
	    pass_unfinished(relay, stream, &sync, sink))
		return -1;
	return mode == PUMP_END ? pass_end(relay, stream, &sync, sink) : 0;
}

static int pump(struct tap *tap, struct packet_sink *sink, enum pump_mode mode)
{
	struct relay_tap *relay = container_of(tap, struct relay_tap, tap);
	size_t lane;

	for (lane = 0; lane < RINGTAP_NR_LANES; lane++)
		if (relay->streams[lane].map &&
		    pump_stream(relay, &relay->streams[lane], sink, mode))
			return -1;
	return 0;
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

/* Returns a negative errno. */
static int open_stream(struct relay_tap *relay, struct relay_stream *stream,
		       const struct capture *capture)
{
	u64 waiting = stream->id.lane == RINGTAP_LANE_RING ?
			      capture->config.ftrace->ring_size :
			      0;
	void *map;

	stream->fd = watch_fd(&relay->tap,
			      ioctl(capture->notice_fd, RINGTAP_IOC_OPEN_STREAM,
				    &stream->id));
	if (stream->fd < 0)
		return -errno;
	map = mmap(NULL, map_size(stream), PROT_READ, MAP_SHARED, stream->fd,
		   0);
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
	relay->tap.close = close_tap;
	relay->schema = &capture->config.trace->schema;

	/* Only polled: the module has no other way to learn that the ring fills. */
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
	if (err >= 0)
		return &relay->tap;

	log_error(err, "cannot open the buffers of CPU %u", cpu);
	close_tap(&relay->tap);
	return NULL;
}
