/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Counts the events and losses of a trace. Memory use does not grow with the
 * number of events.
 */
#ifndef RINGTAP_ANALYSIS_INFO_TRACE_STATS_H
#define RINGTAP_ANALYSIS_INFO_TRACE_STATS_H

#include "model/event_reader.h"

#define STATS_SLOTS 1024
#define STATS_MAX_LOSSES 1000

struct cpu_stats {
	u64 events;
	u64 bytes;
	u64 lost;
	u64 gaps;
};

/* The number of events of one event class or one thread. */
struct event_count {
	s64 id;
	u64 events;
	/* For a thread, its name. It is valid until the event reader is freed. */
	const char *task_name;
};

/**
 * struct loss_location - one place where events were lost
 * @instance: see &packet_source.instance
 * @cpu: the CPU that lost the events
 * @after: the time of the stream's last event before the loss, or 0 if none
 * @before: the time of the stream's first event after the loss, or 0 if none
 * @loss: how many events were lost
 */
struct loss_location {
	u32 instance;
	u32 cpu;
	u64 after;
	u64 before;
	struct loss loss;
};

/**
 * struct trace_stats - the counts for a trace; all times are from event_time()
 * @all: the totals of the whole trace
 * @cpus: the totals of each CPU
 * @instances: the number of events in each instance; 0 is the top instance
 * @first: the time of the first event
 * @last: the time of the last event
 * @classes: the classes that have events, sorted by descending event count
 * @tasks: the threads that have events, sorted by descending event count
 * @nr_losses: the number of places where events were lost
 * @losses: the first STATS_MAX_LOSSES of those places
 * @slot_shift: each slot spans 1 << @slot_shift units of time
 * @slots: the number of events in each time slot; slot 0 starts at @first
 * @slot_has_loss: for each slot, whether events were lost in it
 */
struct trace_stats {
	struct cpu_stats all;
	struct cpu_stats *cpus;
	u64 *instances;
	u64 first;
	u64 last;
	VEC(struct event_count) classes;
	VEC(struct event_count) tasks;
	u64 nr_losses;
	VEC(struct loss_location) losses;
	unsigned int slot_shift;
	u64 slots[STATS_SLOTS];
	bool slot_has_loss[STATS_SLOTS];
};

int trace_stats_collect(struct trace_stats *stats, const struct input *input,
			struct event_reader *reader);
void trace_stats_free(struct trace_stats *stats);

#endif /* RINGTAP_ANALYSIS_INFO_TRACE_STATS_H */
