// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/common/interrupts.h"

/* The top bits of &handler_run.number. An interrupt line has none. */
#define IS_SOFTIRQ (1ull << 32)
#define IS_VECTOR (1ull << 33)

/* These numbers have been the same since Linux 2.6.32. */
const char *const softirq_names[NR_SOFTIRQS] = {
	"HI",	    "TIMER",   "NET_TX", "NET_RX",  "BLOCK",
	"IRQ_POLL", "TASKLET", "SCHED",	 "HRTIMER", "RCU",
};

/* Leaves out the runs above @depth, because their exits are missing. */
static noinline void drop_runs(struct interrupts *interrupts, u32 cpu,
			       u32 depth)
{
	struct cpu_interrupts *state = &interrupts->cpus[cpu];

	while (unlikely(state->depth > depth))
		scan_leave_out(interrupts->scan,
			       state->stack[--state->depth].begin, cpu,
			       &interrupts->left_out);
}

/* Gives the time since the last change to the innermost run. */
static void charge(const struct interrupts *interrupts,
		   struct cpu_interrupts *state)
{
	u64 now = interrupts->scan->now;

	if (state->depth)
		state->stack[state->depth - 1].own_ns += now -
							 state->changed_at;
	state->changed_at = now;
}

static void announce(const struct interrupts *interrupts,
		     const struct event *event, const struct activity *activity)
{
	if (interrupts->ops->changing)
		interrupts->ops->changing(interrupts->context, event, activity);
}

static bool is_running(const struct cpu_interrupts *state, u64 number)
{
	u32 i;

	for (i = 0; i < state->depth; i++)
		if (state->stack[i].number == number)
			return true;
	return false;
}

/* A softirq interrupts only tasks, and a handler does not interrupt itself. */
static __always_inline void enter(struct interrupts *interrupts,
				  const struct event *event, u64 number,
				  const struct activity *activity)
{
	struct cpu_interrupts *state = &interrupts->cpus[event->cpu];

	if (unlikely(state->depth) &&
	    (number & IS_SOFTIRQ || state->depth == MAX_NESTING ||
	     is_running(state, number))) {
		announce(interrupts, event, interrupts->unknown);
		drop_runs(interrupts, event->cpu, 0);
	} else {
		announce(interrupts, event,
			 interrupts_current(interrupts, event->cpu));
	}
	interrupts->has_entries[!!(number & IS_SOFTIRQ)] = true;
	charge(interrupts, state);
	state->stack[state->depth++] =
		(struct handler_run){ activity, number, interrupts->scan->now };
}

static __always_inline void leave(struct interrupts *interrupts,
				  const struct event *event, u64 number)
{
	struct cpu_interrupts *state = &interrupts->cpus[event->cpu];
	u64 *last_exit = &state->last_exit[!!(number & IS_SOFTIRQ)];

	if (likely(state->depth &&
		   state->stack[state->depth - 1].number == number)) {
		announce(interrupts, event,
			 interrupts_current(interrupts, event->cpu));
		charge(interrupts, state);
		state->depth--;
		if (interrupts->ops->ended)
			interrupts->ops->ended(interrupts->context, event->cpu,
					       &state->stack[state->depth]);
	} else {
		/* The own time of the enclosing runs is now unknown too. */
		announce(interrupts, event, interrupts->unknown);
		if (!is_running(state, number))
			scan_leave_out(interrupts->scan, *last_exit, event->cpu,
				       &interrupts->left_out);
		drop_runs(interrupts, event->cpu, 0);
	}
	*last_exit = interrupts->scan->now;
}

/* A line nearly always has the same handler as the last time. */
static const struct activity *find_handler(struct interrupts *interrupts,
					   u32 irq, const char *name,
					   size_t size)
{
	const struct activity **last =
		&interrupts->recent[irq % NR_RECENT_LINES];
	char *whole;

	if (likely(*last && (*last)->irq == (s32)irq &&
		   !strncmp((*last)->name, name, size)))
		return *last;
	whole = xstrndup(name, size);
	*last = activities_get(&interrupts->activities, ACTIVITY_IRQ, (s32)irq,
			       whole);
	free(whole);
	return *last;
}

static void on_handler_entry(void *context, const struct event *event)
{
	struct interrupts *interrupts = context;
	u32 irq = event_int(event, interrupts->keys.irq);
	size_t size = 0;
	const char *name = event_characters(event, interrupts->keys.name,
					    &size);

	enter(interrupts, event, irq,
	      find_handler(interrupts, irq, name ?: "", size));
}

static void on_handler_exit(void *context, const struct event *event)
{
	struct interrupts *interrupts = context;

	leave(interrupts, event, (u32)event_int(event, interrupts->keys.irq));
}

static noinline const struct activity *name_new_softirq(
	struct interrupts *interrupts, u32 number)
{
	char *name __autofree = xasprintf("softirq %u", number);

	return activities_get(&interrupts->activities, ACTIVITY_SOFTIRQ,
			      NO_IRQ_NUMBER, name);
}

static void on_softirq_entry(void *context, const struct event *event)
{
	struct interrupts *interrupts = context;
	u32 number = event_int(event, interrupts->keys.softirq);

	enter(interrupts, event, IS_SOFTIRQ | number,
	      likely(number < NR_SOFTIRQS) ?
		      interrupts->softirqs[number] :
		      name_new_softirq(interrupts, number));
}

static void on_softirq_exit(void *context, const struct event *event)
{
	struct interrupts *interrupts = context;

	leave(interrupts, event,
	      IS_SOFTIRQ | (u32)event_int(event, interrupts->keys.softirq));
}

/* The event local_timer_entry, for example, gives the name local_timer. */
static void on_vector_entry(void *context, const struct event *event)
{
	struct interrupts *interrupts = context;
	size_t length = strlen(event->class->name) - strlen("_entry");
	char name[ACTIVITY_NAME_SIZE] = "";

	memcpy(name, event->class->name, min_u64(length, sizeof(name) - 1));
	enter(interrupts, event,
	      IS_VECTOR | (u32)event_int(event, interrupts->keys.vector),
	      activities_get(&interrupts->activities, ACTIVITY_IRQ,
			     NO_IRQ_NUMBER, name));
}

static void on_vector_exit(void *context, const struct event *event)
{
	struct interrupts *interrupts = context;

	leave(interrupts, event,
	      IS_VECTOR | (u32)event_int(event, interrupts->keys.vector));
}

/* Takes out the preempted softirq of task @tid. Returns false if it has none. */
static bool take_preempted(struct interrupts *interrupts, s32 tid,
			   struct handler_run *taken)
{
	struct handler_run *run;

	vec_for_each(run, &interrupts->preempted) {
		if (run->tid != tid)
			continue;
		*taken = *run;
		*run = interrupts->preempted
			       .items[--interrupts->preempted.count];
		return true;
	}
	return false;
}

/* With PREEMPT_RT a softirq runs in a task, and leaves the CPU with that task. */
void interrupts_move_softirqs(struct interrupts *interrupts, u32 cpu,
			      s32 prev_tid, s32 next_tid)
{
	struct cpu_interrupts *state = &interrupts->cpus[cpu];
	struct handler_run *outermost = &state->stack[0], stale;

	charge(interrupts, state);
	if (take_preempted(interrupts, prev_tid, &stale))
		scan_leave_out(interrupts->scan, stale.begin, cpu,
			       &interrupts->left_out);
	if (state->depth == 1 && outermost->number & IS_SOFTIRQ && prev_tid) {
		outermost->tid = prev_tid;
		vec_push(&interrupts->preempted, *outermost);
		state->depth = 0;
	}
	drop_runs(interrupts, cpu, 0);
	state->depth = take_preempted(interrupts, next_tid, outermost);
}

/* A preempted softirq may be one whose exit was lost, so it is dropped too. */
static void on_loss(void *context, u32 cpu)
{
	struct interrupts *interrupts = context;
	const struct handler_run *run;

	drop_runs(interrupts, cpu, 0);
	vec_for_each(run, &interrupts->preempted)
		scan_leave_out(interrupts->scan, run->begin, cpu,
			       &interrupts->left_out);
	interrupts->preempted.count = 0;
}

/* @interrupts must be zeroed. Call this after tasks_start(), if that is used. */
void interrupts_start(struct interrupts *interrupts, struct scan *scan,
		      const struct interrupt_ops *ops, void *context)
{
	const struct listener listeners[] = {
		{ interrupts, "irq:irq_handler_entry", on_handler_entry },
		{ interrupts, "irq:irq_handler_exit", on_handler_exit },
		{ interrupts, "irq:softirq_entry", on_softirq_entry },
		{ interrupts, "irq:softirq_exit", on_softirq_exit },
		{ interrupts, "irq_vectors:*_entry", on_vector_entry },
		{ interrupts, "irq_vectors:*_exit", on_vector_exit },
		{ interrupts, .on_loss = on_loss },
	};
	struct activities *activities = &interrupts->activities;
	size_t i;

	interrupts->scan = scan;
	interrupts->ops = ops;
	interrupts->context = context;
	interrupts->unknown = activities_get(activities, ACTIVITY_UNKNOWN,
					     NO_IRQ_NUMBER, "not in the trace");
	for (i = 0; i < NR_SOFTIRQS; i++)
		interrupts->softirqs[i] =
			activities_get(activities, ACTIVITY_SOFTIRQ,
				       NO_IRQ_NUMBER, softirq_names[i]);
	interrupts->keys.irq = scan_key(scan, "irq:", "irq");
	interrupts->keys.name = scan_key(scan, "irq:", "name");
	interrupts->keys.softirq = scan_key(scan, "irq:", "vec");
	interrupts->keys.vector = scan_key(scan, "irq_vectors:", "vector");
	for (i = 0; i < ARRAY_SIZE(listeners); i++)
		scan_listen(scan, listeners[i]);
}

/* Counts the runs that the end of the traces has cut off. */
void interrupts_finish(struct interrupts *interrupts)
{
	u32 cpu;

	for (cpu = 0; cpu < interrupts->scan->nr_cpus; cpu++)
		on_loss(interrupts, cpu);
}

/* Returns true if the trace has entries to handlers or softirqs, but no exits. */
bool interrupts_lack_exits(const struct interrupts *interrupts)
{
	bool lacks_handlers = interrupts->has_entries[0];
	bool lacks_softirqs = interrupts->has_entries[1];
	u32 cpu;

	for (cpu = 0; cpu < interrupts->scan->nr_cpus; cpu++) {
		lacks_handlers &= !interrupts->cpus[cpu].last_exit[0];
		lacks_softirqs &= !interrupts->cpus[cpu].last_exit[1];
	}
	return lacks_handlers || lacks_softirqs;
}

void interrupts_free(struct interrupts *interrupts)
{
	activities_free(&interrupts->activities);
	free(interrupts->preempted.items);
}
