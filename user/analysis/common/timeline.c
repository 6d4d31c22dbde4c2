// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/common/timeline.h"

#define RING_SIZE 2048

/* A period begins where the one before it ends. */
struct period {
	u64 end;
	const struct activity *activity;
	s32 tid;
};

/* Queues @wait on @cpu from now on. It keeps the causes that it has. */
void timeline_add_wait(struct timeline *timeline, struct wait *wait, u32 cpu,
		       u64 now)
{
	struct cpu_timeline *line = &timeline->cpus[cpu];

	if (unlikely(!line->periods))
		line->periods = xzalloc(RING_SIZE * sizeof(*line->periods));
	wait->cpu = cpu;
	wait->next_period = line->nr_periods;
	wait->divided_until = now;
	LIST_INSERT_HEAD(&line->waits, wait, link);
}

static size_t *place_of(struct timeline *timeline,
			const struct activity *activity)
{
	while (timeline->places.count <= activity->index)
		vec_push(&timeline->places, 0);
	return &timeline->places.items[activity->index];
}

/* Call this before adding periods to @wait. */
static void find_places(struct timeline *timeline, const struct wait *wait)
{
	size_t i;

	for (i = 0; i < wait->causes.count; i++)
		*place_of(timeline, wait->causes.items[i].activity) = i;
}

static void add_period(struct timeline *timeline, struct wait *wait,
		       const struct period *period)
{
	size_t *place = place_of(timeline, period->activity);
	struct causes *causes = &wait->causes;
	struct cause *cause;

	if (period->end <= wait->divided_until)
		return;
	if (*place >= causes->count ||
	    causes->items[*place].activity != period->activity) {
		*place = causes->count;
		vec_push(causes,
			 (struct cause){ period->activity, period->tid });
	}
	cause = &causes->items[*place];
	if (cause->tid != period->tid)
		cause->tid = SEVERAL_TASKS;
	cause->ns += period->end - wait->divided_until;
	wait->divided_until = period->end;
}

/* Adds the periods that have ended to the causes of @wait. */
void timeline_divide(struct timeline *timeline, struct wait *wait)
{
	const struct cpu_timeline *line = &timeline->cpus[wait->cpu];

	find_places(timeline, wait);
	while (wait->next_period < line->nr_periods)
		add_period(timeline, wait,
			   &line->periods[wait->next_period++ % RING_SIZE]);
}

/* Gives @activity all of @wait, up to now, that is not in its causes yet. */
void timeline_add_cause(struct timeline *timeline, struct wait *wait, u64 now,
			const struct activity *activity)
{
	find_places(timeline, wait);
	add_period(timeline, wait, &(struct period){ now, activity });
}

/* Notes that @activity has had @cpu since the last call. The CPU must have waits. */
void timeline_end_period(struct timeline *timeline, u32 cpu, u64 now,
			 const struct activity *activity, s32 tid)
{
	struct cpu_timeline *line = &timeline->cpus[cpu];
	struct wait *wait;

	line->periods[line->nr_periods++ % RING_SIZE] =
		(struct period){ now, activity, tid };
	if (line->nr_periods % (RING_SIZE / 2))
		return;
	/* The older half of the ring is overwritten next. */
	for (wait = LIST_FIRST(&line->waits); wait;
	     wait = LIST_NEXT(wait, link))
		if (line->nr_periods - wait->next_period > RING_SIZE / 2)
			timeline_divide(timeline, wait);
}

void timeline_free(struct timeline *timeline, u32 nr_cpus)
{
	while (nr_cpus--)
		free(timeline->cpus[nr_cpus].periods);
	free(timeline->places.items);
}
