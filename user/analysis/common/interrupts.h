/* SPDX-License-Identifier: GPL-2.0-only */
/* Follows which interrupt handlers and softirqs run on each CPU, and how they nest. */
#ifndef RINGTAP_ANALYSIS_COMMON_INTERRUPTS_H
#define RINGTAP_ANALYSIS_COMMON_INTERRUPTS_H

#include "analysis/common/activities.h"
#include "analysis/common/scan.h"

/* Only x86 has irq_vectors, for the timer and the other local interrupts. */
#define RECORD_INTERRUPTS "-e 'irq_handler_*' -e 'softirq_e*' -i -e irq_vectors"

#define MAX_NESTING 8
#define NR_SOFTIRQS 10
#define NR_RECENT_LINES 256

/**
 * struct handler_run - one run of a handler or a softirq
 * @activity: what runs
 * @number: the number in its events, with the kind of event in the top bits
 * @begin: when it was entered
 * @own_ns: the time that it has had the CPU
 * @tid: for a preempted softirq, the task that runs it
 */
struct handler_run {
	const struct activity *activity;
	u64 number;
	u64 begin;
	u64 own_ns;
	s32 tid;
};

/**
 * struct cpu_interrupts - the state of one CPU
 * @stack: the runs that have begun and not ended, innermost last
 * @depth: the number of runs in @stack
 * @changed_at: when @stack last changed
 * @last_exit: the times of the last exit from a handler, and from a softirq
 */
struct cpu_interrupts {
	struct handler_run stack[MAX_NESTING];
	u32 depth;
	u64 changed_at;
	u64 last_exit[2];
};

/**
 * struct interrupt_ops - what a question does with interrupts; both are optional
 * @changing: A run begins or ends at @event. Until then, the CPU ran @activity,
 *            or the event's task if that is NULL.
 * @ended: a run whose events are all there has ended
 */
struct interrupt_ops {
	void (*changing)(void *context, const struct event *event,
			 const struct activity *activity);
	void (*ended)(void *context, u32 cpu, const struct handler_run *run);
};

/**
 * struct interrupts - the state of all CPUs
 * @scan: the pass over the traces
 * @ops: the question's functions
 * @context: their first argument
 * @activities: owns the activities of the runs; the question may add others
 * @unknown: stands for time of which the trace does not tell who had it
 * @softirqs: the activity of each softirq
 * @recent: a cache of handlers, by their lines
 * @has_entries: whether a handler has been entered, and whether a softirq has
 * @left_out: counts the runs that lack an event
 * @preempted: the softirqs of PREEMPT_RT whose tasks are not running
 * @keys: the fields that are read
 * @cpus: indexed by CPU
 */
struct interrupts {
	struct scan *scan;
	const struct interrupt_ops *ops;
	void *context;
	struct activities activities;
	const struct activity *unknown;
	const struct activity *softirqs[NR_SOFTIRQS];
	const struct activity *recent[NR_RECENT_LINES];
	bool has_entries[2];
	struct left_out left_out;
	VEC(struct handler_run) preempted;
	struct {
		struct field_key irq, name, softirq, vector;
	} keys;
	struct cpu_interrupts cpus[MAX_CPUS];
};

extern const char *const softirq_names[NR_SOFTIRQS];

void interrupts_start(struct interrupts *interrupts, struct scan *scan,
		      const struct interrupt_ops *ops, void *context);
void interrupts_move_softirqs(struct interrupts *interrupts, u32 cpu,
			      s32 prev_tid, s32 next_tid);
void interrupts_finish(struct interrupts *interrupts);
bool interrupts_lack_exits(const struct interrupts *interrupts);
void interrupts_free(struct interrupts *interrupts);

/* The question must call this for each sched_switch. */
static inline void interrupts_switch(struct interrupts *interrupts, u32 cpu,
				     s32 prev_tid, s32 next_tid)
{
	if (unlikely(interrupts->cpus[cpu].depth ||
		     interrupts->preempted.count))
		interrupts_move_softirqs(interrupts, cpu, prev_tid, next_tid);
}

/* Returns the innermost handler or softirq on @cpu, or NULL if a task runs. */
static inline const struct activity *interrupts_current(
	const struct interrupts *interrupts, u32 cpu)
{
	const struct cpu_interrupts *state = &interrupts->cpus[cpu];

	return state->depth ? state->stack[state->depth - 1].activity : NULL;
}

#endif /* RINGTAP_ANALYSIS_COMMON_INTERRUPTS_H */
