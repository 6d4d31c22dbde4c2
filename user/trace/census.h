/* SPDX-License-Identifier: GPL-2.0-only */
/* Counts what a trace holds, in memory that does not grow with its length. */
#ifndef RINGTAP_TRACE_CENSUS_H
#define RINGTAP_TRACE_CENSUS_H

#include "trace/input.h"
#include "trace/merge.h"

#define CENSUS_SLOTS 1024
#define CENSUS_MAX_LOSSES 1000

struct census_cpu {
	u64 events;
	u64 bytes;
	u64 lost;
	u64 gaps;
};

/* How many events an event class or a thread, by its id, has. */
struct census_count {
	s64 id;
	u64 events;
};

/**
 * struct census_loss - one place where events were lost
 * @instance: see &packet_source.instance
 * @cpu: where
 * @after: time of the stream's event before it; 0 if there is none
 * @before: time of the one after it; 0 likewise
 * @loss: how many
 */
struct census_loss {
	u32 instance;
	u32 cpu;
	u64 after;
	u64 before;
	struct loss loss;
};

/**
 * struct census - the counts. Times are as `report` shows them.
 * @all: of the whole trace
 * @cpus: of each of the trace's CPUs
 * @instances: events of the top buffer, and of each instance
 * @first: time of the first event
 * @last: and of the last
 * @classes: those that have events, most first
 * @tasks: likewise
 * @nr_losses: places where events were lost
 * @losses: the first CENSUS_MAX_LOSSES of them
 * @slot_shift: a slot lasts two to this power
 * @slots: events in each, from @first on
 * @slot_has_loss: whether some were lost in it
 */
struct census {
	struct census_cpu all;
	struct census_cpu *cpus;
	u64 *instances;
	u64 first;
	u64 last;
	VEC(struct census_count) classes;
	VEC(struct census_count) tasks;
	u64 nr_losses;
	VEC(struct census_loss) losses;
	unsigned int slot_shift;
	u64 slots[CENSUS_SLOTS];
	bool slot_has_loss[CENSUS_SLOTS];
};

int census_take(struct census *census, struct input *input);
void census_free(struct census *census);

#endif /* RINGTAP_TRACE_CENSUS_H */
