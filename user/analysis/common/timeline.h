/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Keeps what each CPU did while tasks waited for it, in a ring of fixed size.
 * Most waits turn out to be of no interest, so the time of a wait is divided among
 * its causes only on request, or before the ring overwrites it.
 */
#ifndef RINGTAP_ANALYSIS_COMMON_TIMELINE_H
#define RINGTAP_ANALYSIS_COMMON_TIMELINE_H

#include <sys/queue.h>

#include "analysis/common/activities.h"
#include "util/cpus.h"

#define SEVERAL_TASKS (-1)

/**
 * struct cause - an activity's part of a wait
 * @activity: what had the CPU
 * @tid: for tasks, the thread, or SEVERAL_TASKS if several have that name
 * @ns: for how long
 */
struct cause {
	const struct activity *activity;
	s32 tid;
	u64 ns;
};

struct causes {
	struct cause *items;
	size_t count;
};

/**
 * struct wait - the time in which a task waits for a CPU
 * @link: in the list of @cpu
 * @cpu: the CPU that the task is queued on
 * @next_period: the first period of @cpu that is not in @causes yet
 * @divided_until: the time up to which the wait is in @causes
 * @causes: the owner of the wait frees the items
 */
struct wait {
	LIST_ENTRY(wait) link;
	u32 cpu;
	u64 next_period;
	u64 divided_until;
	struct causes causes;
};

struct period;

struct cpu_timeline {
	LIST_HEAD(, wait) waits;
	struct period *periods;
	u64 nr_periods;
};

/**
 * struct timeline - the periods of all CPUs; zeros are an empty timeline
 * @places: for each activity, where it may be in the causes that are being added to
 * @cpus: indexed by CPU
 */
struct timeline {
	VEC(size_t) places;
	struct cpu_timeline cpus[MAX_CPUS];
};

void timeline_add_wait(struct timeline *timeline, struct wait *wait, u32 cpu,
		       u64 now);
void timeline_end_period(struct timeline *timeline, u32 cpu, u64 now,
			 const struct activity *activity, s32 tid);
void timeline_divide(struct timeline *timeline, struct wait *wait);
void timeline_add_cause(struct timeline *timeline, struct wait *wait, u64 now,
			const struct activity *activity);
void timeline_free(struct timeline *timeline, u32 nr_cpus);

static inline void timeline_remove_wait(struct wait *wait)
{
	LIST_REMOVE(wait, link);
}

/* The periods of a CPU are needed only while this is true. */
static inline bool timeline_has_waits(const struct timeline *timeline, u32 cpu)
{
	return !LIST_EMPTY(&timeline->cpus[cpu].waits);
}

#endif /* RINGTAP_ANALYSIS_COMMON_TIMELINE_H */
