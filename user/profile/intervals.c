// SPDX-License-Identifier: GPL-2.0-only
#include <stdint.h>

#include "profile/intervals.h"

/*
 * Some starts never get an end, such as a second raise of a pending softirq. Only
 * this many are kept for one key, so that a long trace does not need more memory.
 */
#define MAX_NESTING 256

/**
 * struct interval - an interval whose end has not been read
 * @source: its start event
 * @value: the value of its row
 * @begin: the time of its start
 * @cpu: the CPU of its start
 * @losses: counts the losses in which its end could be
 * @losses_before: the value of *@losses at its start
 * @stack: the stack of its start, if there is one
 * @stack_time: the time of @stack
 */
struct interval {
	struct row_source source;
	u64 value;
	u64 begin;
	u32 cpu;
	const u64 *losses;
	u64 losses_before;
	struct kernel_stack stack;
	u64 stack_time;
};

/* The open intervals with one key. An end belongs to the last of them. */
struct nested_intervals {
	struct interval **items;
	size_t count;
};

/**
 * struct stack_owner - where the stack of a CPU's last event goes
 * @tid: the thread that had the event
 * @interval: the interval that the event started, or NULL
 * @row: otherwise, the row that the event was counted in, or NULL
 * @duration: the time that was added to @row
 */
struct stack_owner {
	s32 tid;
	struct interval *interval;
	struct profile_row *row;
	u64 duration;
};

struct intervals {
	struct map open;
	u64 losses;
	u64 losses_by_cpu[MAX_CPUS];
	struct stack_owner owners[MAX_CPUS];
};

/* A &struct interval_key without padding, for the map. */
struct packed_key {
	u64 words[3];
};

static struct packed_key pack(struct interval_key key)
{
	return (struct packed_key){ { (uintptr_t)key.rows, key.source,
				      key.match } };
}

struct intervals *intervals_open(void)
{
	return xzalloc(sizeof(struct intervals));
}

static void free_interval(struct interval *interval)
{
	kernel_stack_free(&interval->stack);
	free(interval);
}

static void drop_interval(struct intervals *intervals,
			  struct interval *interval)
{
	struct stack_owner *owner = &intervals->owners[interval->cpu];

	if (owner->interval == interval)
		owner->interval = NULL;
	free_interval(interval);
}

static void free_nested(void *value)
{
	struct nested_intervals *nested = value;
	struct interval **interval;

	vec_for_each(interval, nested)
		free_interval(*interval);
	free(nested->items);
	free(nested);
}

/* With @is_pinned, the interval ends on the same CPU, so other CPUs' losses do not matter. */
void intervals_start(struct intervals *intervals, const struct event *event,
		     struct interval_key key, enum row_kind kind, u64 value,
		     bool is_pinned)
{
	const struct packed_key packed = pack(key);
	struct nested_intervals *nested = map_find(&intervals->open, &packed,
						   sizeof(packed));
	const u64 *losses = is_pinned ? &intervals->losses_by_cpu[event->cpu] :
					&intervals->losses;
	struct interval *interval = xzalloc(sizeof(*interval));

	if (!nested) {
		nested = xzalloc(sizeof(*nested));
		map_add(&intervals->open, &packed, sizeof(packed), nested);
	}
	if (nested->count == MAX_NESTING) {
		drop_interval(intervals, nested->items[0]);
		memmove(nested->items, nested->items + 1,
			--nested->count * sizeof(struct interval *));
	}
	*interval = (struct interval){
		.source = { event->class, kind, key.source },
		.value = value,
		.begin = event_time(event),
		.cpu = event->cpu,
		.losses = losses,
		.losses_before = *losses,
	};
	vec_push(nested, interval);
	intervals->owners[event->cpu] = (struct stack_owner){ event_tid(event),
							      interval };
}

/* Removes and returns the last interval with @key that no loss has cut, or NULL. */
static struct interval *take_interval(struct intervals *intervals,
				      struct interval_key key)
{
	const struct packed_key packed = pack(key);
	struct nested_intervals *nested = map_find(&intervals->open, &packed,
						   sizeof(packed));
	struct interval *found = NULL;

	if (!nested)
		return NULL;
	while (!found && nested->count) {
		struct interval *last = nested->items[--nested->count];

		if (*last->losses == last->losses_before)
			found = last;
		else
			drop_interval(intervals, last);
	}
	if (!nested->count)
		free_nested(
			map_remove(&intervals->open, &packed, sizeof(packed)));
	return found;
}

/* Counts the interval that @event ends. Does nothing if there is none. */
void intervals_end(struct intervals *intervals, const struct event *event,
		   struct interval_key key)
{
	struct interval *interval = take_interval(intervals, key);
	u64 now = event_time(event), duration;
	struct stack_owner *owner;
	struct profile_row *row;

	if (!interval)
		return;
	duration = now - min_u64(interval->begin, now);
	row = rows_get(key.rows, interval->source, interval->value);
	times_add(&row->times, times_of_one(duration, now));
	row_add_stack(row, &interval->stack,
		      times_of_one(duration, interval->stack_time));

	/* Another CPU may end an interval before the stack of its start is written. */
	owner = &intervals->owners[interval->cpu];
	if (owner->interval == interval)
		*owner = (struct stack_owner){ owner->tid, NULL, row,
					       duration };
	owner = &intervals->owners[event->cpu];
	if (!owner->interval)
		*owner = (struct stack_owner){ event_tid(event), NULL, row,
					       duration };
	free_interval(interval);
}

/* Counts an event that is not part of an interval. */
void intervals_count(struct intervals *intervals, const struct event *event,
		     struct profile_row *row)
{
	row->times.count++;
	intervals->owners[event->cpu] = (struct stack_owner){ event_tid(event),
							      NULL, row };
}

void intervals_lose(struct intervals *intervals, u32 cpu)
{
	intervals->losses++;
	intervals->losses_by_cpu[cpu]++;
	intervals_expect_no_stack(intervals, cpu);
}

/* Forgets the last event of @cpu. */
void intervals_expect_no_stack(struct intervals *intervals, u32 cpu)
{
	intervals->owners[cpu] = (struct stack_owner){};
}

/* Returns true if the stack @event follows an event that can take it. */
bool intervals_expect_stack(const struct intervals *intervals,
			    const struct event *event)
{
	const struct stack_owner *owner = &intervals->owners[event->cpu];

	return (owner->interval || owner->row) &&
	       owner->tid == event_tid(event);
}

/* Gives @stack to the last event of @cpu, and frees it in the end. */
void intervals_add_stack(struct intervals *intervals, u32 cpu,
			 struct kernel_stack stack, u64 time)
{
	struct stack_owner *owner = &intervals->owners[cpu];

	if (owner->interval) {
		owner->interval->stack = kernel_stack_take(&stack);
		owner->interval->stack_time = time;
	} else if (owner->row) {
		row_add_stack(owner->row, &stack,
			      times_of_one(owner->duration, time));
	}
	kernel_stack_free(&stack);
	intervals_expect_no_stack(intervals, cpu);
}

void intervals_close(struct intervals *intervals)
{
	map_clear(&intervals->open, free_nested);
	free(intervals);
}
