/* SPDX-License-Identifier: GPL-2.0-only */
/* Counts what a trace holds, in memory that does not grow with its length. */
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

/* How many events an event class or a thread, by its id, has. */
struct event_count {
	s64 id;
	u64 events;
	/* For a thread, its name if that is known. The event reader owns it. */
	const char *task_name;
};

/**
 * struct loss_location - one place where events were lost
 * @instance: see &packet_source.instance
 * @cpu: where
 * @after: time of the stream's event before it; 0 if there is none
 * @before: time of the one after it; 0 likewise
 * @loss: how many
 */
struct loss_location {
	u32 instance;
	u32 cpu;
	u64 after;
	u64 before;
	struct loss loss;
};

/**
 * struct trace_stats - the counts. Times are as `report` shows them.
 * @all: of the whole trace
 * @cpus: of each of the trace's CPUs
 * @instances: events of the top buffer, and of each instance
 * @first: time of the first event
 * @last: and of the last
 * @classes: those that have events, most first
 * @tasks: likewise
 * @nr_losses: places where events were lost
 * @losses: the first STATS_MAX_LOSSES of them
 * @slot_shift: a slot lasts two to this power
 * @slots: events in each, from @first on
 * @slot_has_loss: whether some were lost in it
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
