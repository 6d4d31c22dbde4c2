/* SPDX-License-Identifier: GPL-2.0-only */
/* Moves each CPU's packets from its tap to a sink, and counts the events. */
#ifndef RINGTAP_RECORD_READERS_H
#define RINGTAP_RECORD_READERS_H

#include <pthread.h>

#include "buffer/write_queue.h"
#include "capture/capture.h"
#include "record/options.h"
#include "util/loop.h"

/**
 * struct tally - the counts of one reader, or their sum over all readers
 * @events: the events passed to the sink
 * @lost: the lost events that packets have reported, for each lane
 * @known_lost: all lost events, including those not yet reported in a packet
 * @unencodable: the lost events that a larger buffer would not have saved
 * @gaps: the losses of unknown count
 * @steps_back: how often the clock has stepped back
 * @tags: the TAG_* bits of all the events
 */
struct tally {
	u64 events;
	u64 lost[RINGTAP_NR_LANES];
	u64 known_lost;
	u64 unencodable;
	u64 gaps;
	u64 steps_back;
	u32 tags;
};

/**
 * struct reader - the reader of one CPU
 * @counter: the sink given to @tap; it updates @tally and forwards to @sink
 * @all: the set that this reader belongs to
 * @cpu: the CPU number
 * @tap: the source of the CPU's packets
 * @queue: if not NULL, the packets wait here on their way to @sink
 * @lock: protects @tap, and the members from @sink to @failed
 * @sink: receives the packets
 * @tally: the counts since the recording started
 * @lost_before: each lane's loss count at the time that @sink was set
 * @failed: reading or writing has failed, and the error has been logged
 * @tap_waiters: wait for @tap in the main loop, if there is no thread
 * @thread: the reader thread; valid if @has_thread
 * @has_thread: @thread has been started and not yet joined
 */
struct reader {
	struct packet_sink counter;
	struct readers *all;
	u32 cpu;
	struct tap *tap;
	struct write_queue *queue;
	pthread_mutex_t lock;
	struct packet_sink *sink;
	struct tally tally;
	u64 lost_before[RINGTAP_NR_LANES];
	bool failed;
	struct tap_waiter {
		struct waiter waiter;
		struct waiter *pump;
	} tap_waiters[TAP_MAX_FDS];
	pthread_t thread;
	bool has_thread;
};

/**
 * struct readers - a reader for each CPU that has been online
 * @options: sets how the threads wait, and their priority
 * @capture: opens the taps
 * @isolated: the CPUs that must not be made to wake up a reader
 * @sink: receives the packets
 * @loop: the main thread's loop
 * @pump: without threads, this waiter is scheduled when a tap has data
 * @threaded: each reader has a thread; otherwise the caller pumps the readers
 * @compresses: @sink compresses while events arrive, so the readers need queues
 * @pool: the threads that serve those queues, or NULL
 * @list: the readers
 * @cpus: the CPUs that have a reader
 * @stop_fd: an eventfd, signalled when the threads must exit or one has failed
 * @end_time: the timestamp for the empty packets that end the streams
 */
struct readers {
	const struct record_options *options;
	struct capture *capture;
	const struct cpus *isolated;
	struct packet_sink *sink;
	struct loop *loop;
	struct waiter *pump;
	bool threaded;
	bool compresses;
	struct write_pool *pool;
	VEC(struct reader *) list;
	struct cpus cpus;
	int stop_fd;
	u64 end_time;
};

void hide_own_thread(const struct record_options *options,
		     struct capture *capture);
int readers_open(struct readers *readers);
int readers_add_online(struct readers *readers);
int readers_pump(struct readers *readers, enum pump_mode mode);
int readers_switch(struct readers *readers, struct packet_sink *sink, u64 time);
void readers_hold(struct readers *readers, bool held);
struct tally reader_tally(struct reader *reader);
void readers_join(struct readers *readers);
struct tally readers_tally(const struct readers *readers);
void readers_close_taps(struct readers *readers);
void readers_free(struct readers *readers);

static inline u64 tally_lost(const struct tally *tally)
{
	return tally->lost[RINGTAP_LANE_RING] +
	       tally->lost[RINGTAP_LANE_DIRECT];
}

#endif /* RINGTAP_RECORD_READERS_H */
