/* SPDX-License-Identifier: GPL-2.0-only */
/* Moves each CPU's packets from its tap to a sink, and counts them. */
#ifndef RINGTAP_RECORD_READERS_H
#define RINGTAP_RECORD_READERS_H

#include <pthread.h>

#include "capture/capture.h"
#include "record/options.h"
#include "util/loop.h"

/**
 * struct tally - what has passed
 * @events: in packets
 * @lost: for each lane
 * @known_lost: those, and the ones that no packet has told of yet
 * @unencodable: those of them that no buffer size would have saved
 * @gaps: losses of unknown count
 * @steps_back: of the clock
 * @tags: TAG_* of all events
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
 * struct reader - one CPU
 * @counter: what its tap is given for a sink
 * @all: its fellows
 * @cpu: which
 * @tap: its packets
 * @lock: guards the tap, and the members up to @failed
 * @sink: takes the packets
 * @tally: of the whole recording
 * @lost_before: what each lane had lost when it got this sink
 * @failed: a failure was reported
 * @alarms: without a thread, these wait on the tap
 * @thread: see @has_thread
 * @has_thread: that is running
 */
struct reader {
	struct packet_sink counter;
	struct readers *all;
	u32 cpu;
	struct tap *tap;
	pthread_mutex_t lock;
	struct packet_sink *sink;
	struct tally tally;
	u64 lost_before[RINGTAP_NR_LANES];
	bool failed;
	struct reader_alarm {
		struct waiter waiter;
		struct waiter *pump;
	} alarms[TAP_MAX_FDS];
	pthread_t thread;
	bool has_thread;
};

/**
 * struct readers - one for each CPU that has been online
 * @options: how threads wait, and at what priority
 * @capture: has the taps
 * @isolated: the CPUs that must not have to wake a reader
 * @sink: takes the packets
 * @loop: the main thread's
 * @pump: without threads, is made due when a tap should be pumped
 * @threaded: each has a thread; otherwise the caller pumps them
 * @list: the readers
 * @cpus: their CPUs
 * @stop_fd: readable once the threads are to end, or one of them has failed
 * @end_time: for the packets that end the streams
 */
struct readers {
	const struct record_options *options;
	struct capture *capture;
	const struct cpus *isolated;
	struct packet_sink *sink;
	struct loop *loop;
	struct waiter *pump;
	bool threaded;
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
