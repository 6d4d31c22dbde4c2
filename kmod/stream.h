/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef RINGTAP_STREAM_H
#define RINGTAP_STREAM_H

#include <linux/mutex.h>
#include <linux/relay.h>

#include "codec/writer.h"
#include "wakeup.h"

struct ringtap_lane;

/**
 * struct ringtap_stream - one CPU's packets of one lane
 * @writer: belongs to whoever the lane lets write: one writer at a time
 * @lane: the lane
 * @cpu: the CPU
 * @buffer_full: relay had no free sub-buffer when the last packet ended
 * @nr_finished: events in the packets that have ended; the writer's
 * @lock: serialises the readers
 * @released: how many packets the reader is done with, or has missed
 * @wakeup: where the reader polls
 */
struct ringtap_stream {
	struct ringtap_writer writer;
	struct ringtap_lane *lane;
	unsigned int cpu;
	bool buffer_full;
	u64 nr_finished;
	struct mutex lock; /* Nests in module_lock */
	size_t released;
	struct ringtap_wakeup wakeup;
};

/**
 * struct ringtap_lane - a relay channel and its streams
 * @id: an &enum ringtap_lane_id
 * @overwrites: the writer pays no heed to the reader
 * @chan: NULL until ringtap_lane_allocate()
 * @streams: of every possible CPU, inside the lane's own per-CPU structure
 * @fill: lets the lane produce packets for a reader; may be NULL. Called with
 *        the stream's lock held. Returns RINGTAP_STREAM_* or a negative errno.
 */
struct ringtap_lane {
	u32 id;
	bool overwrites;
	struct rchan *chan;
	struct ringtap_stream __percpu *streams;
	int (*fill)(struct ringtap_stream *stream, bool flush);
};

void ringtap_lane_init(struct ringtap_lane *lane,
		       struct ringtap_stream __percpu *streams, u32 id,
		       const u8 *uuid);
int ringtap_lane_allocate(struct ringtap_lane *lane,
			  const struct ringtap_buffers *buffers);
void ringtap_lane_free(struct ringtap_lane *lane);

struct rchan_buf *ringtap_stream_buffer(const struct ringtap_stream *stream);
bool ringtap_stream_has_buffer(const struct ringtap_stream *stream);
bool ringtap_stream_next_packet(struct ringtap_stream *stream, u64 time);
void ringtap_stream_end_packet(struct ringtap_stream *stream);
int ringtap_stream_sync(struct ringtap_stream *stream,
			struct ringtap_sync *sync);

#endif /* RINGTAP_STREAM_H */
