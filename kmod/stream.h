/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef RINGTAP_STREAM_H
#define RINGTAP_STREAM_H

#include <linux/mutex.h>
#include <linux/relay.h>

#include "codec/writer.h"
#include "wakeup.h"

struct ringtap_lane;

/**
 * struct ringtap_stream - the packets of one lane on one CPU
 * @writer: builds the packets. The lane must allow only one writer at a time.
 * @lane: the lane that the stream belongs to
 * @cpu: the CPU whose events the stream holds
 * @buffer_full: relay had no free sub-buffer when the last packet ended
 * @nr_finished: number of events in finished packets; updated by the writer
 * @lock: serialises readers. On the ring lane, it also serialises writers.
 * @released: number of packets that the reader has released, or has lost to
 *            overwriting
 * @wakeup: wakes up the reader when a packet is finished
 */
struct ringtap_stream {
	struct ringtap_writer writer;
	struct ringtap_lane *lane;
	unsigned int cpu;
	bool buffer_full;
	u64 nr_finished;
	struct mutex lock; /* Nests inside the monitor's module_lock */
	size_t released;
	struct ringtap_wakeup wakeup;
};

/**
 * struct ringtap_lane - a relay channel and its streams
 * @id: an &enum ringtap_lane_id
 * @overwrites: when the buffer is full, the writer overwrites the oldest packet
 * @chan: the relay channel; NULL until ringtap_lane_allocate()
 * @streams: a stream for each possible CPU, which may be embedded in a larger
 *           per-CPU structure of the lane
 * @fill: produces packets when the reader asks for them; may be NULL. Called
 *        with the stream's lock held. Returns RINGTAP_STREAM_* bits or a
 *        negative errno.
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
