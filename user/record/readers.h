/* SPDX-License-Identifier: GPL-2.0-only */
/* Moves each CPU's packets from its tap to a sink, and counts them. */
#ifndef RINGTAP_RECORD_READERS_H
#define RINGTAP_RECORD_READERS_H

#include <pthread.h>

#include "record/options.h"
#include "source/capture.h"

/**
 * struct tally - what has passed
 * @events: in packets
 * @lost: for each lane
 * @unencodable: those of them that no buffer size would have saved
 * @gaps: losses of unknown count
 * @steps_back: of the clock
 * @tags: TAG_* of all events
 */
struct tally {
	u64 events;
	u64 lost[RINGTAP_NR_LANES];
	u64 unencodable;
	u64 gaps;
	u64 steps_back;
	u32 tags;
};

struct reader {
	struct packet_sink counter;
	struct readers *all;
	u32 cpu;
	struct tap *tap;
	struct tally tally;
	pthread_t thread;
	bool has_thread;
	bool failed;
};

/**
 * struct readers - one for each CPU that has been online
 * @options: how threads wait, and at what priority
 * @capture: has the taps
 * @isolated: the CPUs that must not have to wake a reader
 * @sink: takes the packets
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
	bool threaded;
	VEC(struct reader *) list;
	struct cpus cpus;
	int stop_fd;
	u64 end_time;
};

int readers_open(struct readers *readers);
int readers_add_online(struct readers *readers);
int readers_pump(struct readers *readers, enum pump_mode mode);
void readers_join(struct readers *readers);
struct tally readers_tally(const struct readers *readers);
void readers_close_taps(struct readers *readers);
void readers_free(struct readers *readers);

/* A reader that polls no buffer has the kernel raise no interrupt to wake it. */
static inline bool reader_keeps_time(const struct reader *reader)
{
	const struct record_options *options = reader->all->options;

	return options->sleep_us || options->busy_poll ||
	       cpus_have(reader->all->isolated, reader->cpu);
}

static inline u64 tally_lost(const struct tally *tally)
{
	return tally->lost[RINGTAP_LANE_RING] +
	       tally->lost[RINGTAP_LANE_DIRECT];
}

#endif /* RINGTAP_RECORD_READERS_H */
