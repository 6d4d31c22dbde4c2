// SPDX-License-Identifier: GPL-2.0-only
#include "record/latency_watch.h"
#include "util/log.h"

struct wakeup {
	s32 tid;
	u64 time;
};

/*
 * @woken has a thread only from its wake-up to its next switch. So it stays
 * small, however many threads come and go.
 */
struct watched_task {
	struct latency_limit limit;
	VEC(struct wakeup) woken;
	bool has_exited;
};

void latency_watch_init(struct latency_watch *watch,
			const struct latency_limits *limits)
{
	const struct latency_limit *limit;

	*watch = (struct latency_watch){};
	vec_for_each(limit, limits)
		vec_push(&watch->tasks, (struct watched_task){ *limit });
}

static bool is_about(const struct task_event *event,
		     const struct watched_task *task)
{
	if (!task->limit.tid)
		return event->change != TASK_EXITED &&
		       streq(event->comm, task->limit.comm);
	/* After an exit, the kernel may give the pid to an unrelated task. */
	return event->change != TASK_RENAMED && event->tid == task->limit.tid &&
	       !task->has_exited;
}

/* Forgets the wake-up of @tid, and returns its time, or 0 if there is none. */
static u64 remove_wakeup(struct watched_task *task, s32 tid)
{
	struct wakeup *wakeup;

	vec_for_each(wakeup, &task->woken) {
		u64 time = wakeup->time;

		if (wakeup->tid != tid)
			continue;
		*wakeup = task->woken.items[--task->woken.count];
		return time;
	}
	return 0;
}

/*
 * Returns the length of the wait that @event ends, or 0.
 *
 * Every event of a thread cancels its earlier wake-up. If the event is a switch
 * away from the thread, the thread was woken while it was still on its CPU, and
 * did not wait. After a rename, the filter no longer lets its switch through.
 */
static u64 follow(struct latency_watch *watch, struct watched_task *task,
		  const struct task_event *event)
{
	u64 woken = remove_wakeup(task, event->tid);

	switch (event->change) {
	case TASK_WOKEN:
		vec_push(&task->woken,
			 (struct wakeup){ event->tid, event->time });
		return 0;
	case TASK_SWITCHED_IN:
		return woken ? event->time - woken : 0;
	case TASK_RENAMED:
		if (!event->tid)
			task->woken.count = 0;
		return 0;
	case TASK_EXITED:
		warning("%s (pid %d) has exited, so --snapshot-on-latency no longer watches it",
			event->comm, event->tid);
		task->has_exited = true;
		watch->nr_exited++;
		return 0;
	default:
		return 0;
	}
}

/*
 * Fills in @wait if @event ends a wait, and returns true if that wait exceeds a
 * limit. The events must come in time order.
 */
bool latency_watch_take(struct latency_watch *watch,
			const struct task_event *event, struct task_wait *wait)
{
	struct watched_task *task;
	bool is_late = false;

	*wait = (struct task_wait){};
	vec_for_each(task, &watch->tasks) {
		u64 ns = is_about(event, task) ? follow(watch, task, event) : 0;

		/* The lost events may have ended any of the waits. */
		if (event->change == TASK_EVENTS_LOST)
			task->woken.count = 0;
		if (!ns)
			continue;
		*wait = (struct task_wait){ event->tid,
					    .begin = event->time - ns,
					    .ns = ns };
		memcpy(wait->comm, event->comm, sizeof(wait->comm));
		is_late |= ns > task->limit.ns;
	}
	watch->nr_waits += !!wait->ns;
	if (wait->ns > watch->longest.ns)
		watch->longest = *wait;
	return is_late;
}

void latency_watch_free(struct latency_watch *watch)
{
	struct watched_task *task;

	vec_for_each(task, &watch->tasks)
		free(task->woken.items);
	free(watch->tasks.items);
	*watch = (struct latency_watch){};
}
