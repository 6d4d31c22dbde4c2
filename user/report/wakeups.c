// SPDX-License-Identifier: GPL-2.0-only
#include "report/wakeups.h"
#include "util/log.h"
#include "util/map.h"

#define WAKEUP_EVENTS "sched:sched_wakeup*"
#define SWITCH_EVENT "sched:sched_switch"
#define MAX_RT_PRIO 100
#define US_PER_S (NS_PER_S / NS_PER_US)

/* A latency, and the time of the switch that ended it. */
struct latency {
	u64 ns;
	u64 time;
};

struct timings {
	u64 count;
	u64 total;
	struct latency longest;
	struct latency shortest;
};

/* Two machines may have the same thread id. The members leave no padding. */
struct task_key {
	const struct trace *machine;
	long tid;
};

struct wakeups {
	struct field_key pid;
	struct field_key success;
	struct field_key next_pid;
	struct field_key next_prio;
	/* For each task that waits for a CPU, the time of its last wake-up. */
	struct map waiting;
	struct timings all;
	struct timings real_time;
};

struct wakeups *wakeups_open(struct event_reader *reader)
{
	struct wakeups *wakeups = xzalloc(sizeof(*wakeups));

	wakeups->pid = event_reader_key(reader, WAKEUP_EVENTS, "pid");
	wakeups->success = event_reader_key(reader, WAKEUP_EVENTS, "success");
	wakeups->next_pid = event_reader_key(reader, SWITCH_EVENT, "next_pid");
	wakeups->next_prio = event_reader_key(reader, SWITCH_EVENT,
					      "next_prio");
	return wakeups;
}

static void take_wakeup(struct wakeups *wakeups, const struct event *event)
{
	struct task_key key = { event->machine,
				event_int(event, wakeups->pid) };
	u64 *time = map_find(&wakeups->waiting, &key, sizeof(key));

	/* An old kernel also logs a wake-up of a task that is already running. */
	if (event_has(event, wakeups->success) &&
	    !event_int(event, wakeups->success))
		return;
	if (!time) {
		time = xzalloc(sizeof(*time));
		map_add(&wakeups->waiting, &key, sizeof(key), time);
	}
	*time = event_time(event);
}

static void add_latency(struct timings *timings, struct latency latency)
{
	if (!timings->count || latency.ns > timings->longest.ns)
		timings->longest = latency;
	if (!timings->count || latency.ns < timings->shortest.ns)
		timings->shortest = latency;
	timings->count++;
	timings->total += latency.ns;
}

static void print_duration(struct buf *out, const char *label, u64 ns)
{
	buf_printf(out, "%s: %llu.%03llu usecs", label, ns / NS_PER_US,
		   ns % NS_PER_US);
}

static void take_switch(struct wakeups *wakeups, const struct event *event,
			struct buf *out)
{
	struct task_key key = { event->machine,
				event_int(event, wakeups->next_pid) };
	u64 *woken __autofree = map_remove(&wakeups->waiting, &key,
					   sizeof(key));
	struct latency latency = { .time = event_time(event) };

	if (!woken)
		return;
	latency.ns = latency.time - *woken;
	add_latency(&wakeups->all, latency);
	/* As in trace-cmd, a deadline task, whose priority is -1, does not count here. */
	if ((u32)event_int(event, wakeups->next_prio) < MAX_RT_PRIO)
		add_latency(&wakeups->real_time, latency);
	print_duration(out, " Latency", latency.ns);
}

/* If @event ends a wait, this appends the latency to its line in @out. */
void wakeups_follow(struct wakeups *wakeups, const struct event *event,
		    struct buf *out)
{
	if (event_has(event, wakeups->pid))
		take_wakeup(wakeups, event);
	else if (event_has(event, wakeups->next_pid))
		take_switch(wakeups, event, out);
}

static void print_extreme(struct buf *out, const char *label,
			  struct latency latency)
{
	u64 us = (latency.time + NS_PER_US / 2) / NS_PER_US;

	print_duration(out, label, latency.ns);
	buf_printf(out, " at timestamp: %llu.%06llu\n", us / US_PER_S,
		   us % US_PER_S);
}

static void print_timings(struct buf *out, const struct timings *timings)
{
	print_duration(out, "\nAverage wakeup latency",
		       timings->total / timings->count);
	buf_puts(out, "\n");
	print_extreme(out, "Maximum Latency", timings->longest);
	print_extreme(out, "Minimum Latency", timings->shortest);
	buf_puts(out, "\n");
}

void wakeups_print_summary(const struct wakeups *wakeups, struct buf *out)
{
	if (!wakeups->all.count) {
		warning("-w has found no latency; it needs both sched_wakeup and sched_switch among the events that are shown");
		return;
	}
	print_timings(out, &wakeups->all);
	if (!wakeups->real_time.count)
		return;
	buf_puts(out, "RT task timings:\n");
	print_timings(out, &wakeups->real_time);
}

void wakeups_close(struct wakeups *wakeups)
{
	if (wakeups)
		map_clear(&wakeups->waiting, free);
	free(wakeups);
}
