// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <time.h>

#include "capture/proc.h"
#include "ftrace/clock.h"
#include "ftrace/tracefs.h"
#include "record/latency_trigger.h"
#include "record/memory.h"
#include "util/dir.h"
#include "util/log.h"

/*
 * The ring's size is -b divided by this. At the default -b, it holds about 0.3 s
 * of a task that is woken 10000 times a second.
 */
#define RING_DIVISOR 4
#define SMALLEST_RING (64 * KIB)

/* The state of one call of latency_trigger_take(). */
struct search {
	struct latency_trigger *trigger;
	struct late_waits found;
};

/* A user who gives the id of a process may expect all its threads to be watched. */
static void note_other_threads(s32 tid)
{
	char *path __autofree = xasprintf("/proc/%d/task", tid);
	struct strings threads = {};

	list_directory(AT_FDCWD, path, &threads);
	if (threads.count > 1)
		note("--snapshot-on-latency watches only thread %d of the %zu threads in its process; a name stands for all that have it",
		     tid, threads.count);
	strings_free(&threads);
}

int latency_trigger_check_pids(const struct latency_limits *limits)
{
	const struct latency_limit *limit;

	vec_for_each(limit, limits) {
		if (!limit->tid)
			continue;
		if (!in_initial_pid_namespace())
			return fail(
				"--snapshot-on-latency takes no pid inside a pid namespace, as ftrace knows only the host's pids; give the task's name");
		if (kill(limit->tid, 0) && errno == ESRCH)
			return fail(
				"there is no task with pid %d for --snapshot-on-latency",
				limit->tid);
		note_other_threads(limit->tid);
	}
	return 0;
}

/*
 * /proc appends the workqueue to a worker's name, as in "kworker/0:1-events",
 * but the scheduler's events do not. A rescuer's "kworker/R-" is its real name.
 */
static bool has_name(const struct ringtap_task *task, const char *name)
{
	size_t length = strlen(task->comm);

	if (starts_with(task->comm, "kworker/") &&
	    !starts_with(task->comm, "kworker/R-"))
		length = strcspn(task->comm, "-+");
	return strlen(name) == length && starts_with(task->comm, name);
}

static const char *remark_on_name(const struct task_list *tasks,
				  const char *name)
{
	const struct ringtap_task *task;

	vec_for_each(task, tasks)
		if (has_name(task, name))
			return "";
	return in_initial_pid_namespace() ?
		       "; no thread has that name yet" :
		       "; no thread in this pid namespace has that name yet";
}

/* A wrong name would otherwise look like a task that is never late. */
static void note_limits(const struct latency_limits *limits)
{
	const struct latency_limit *limit;
	struct task_list tasks = {};

	proc_list_tasks(&tasks);
	vec_for_each(limit, limits) {
		if (limit->tid)
			note("watching thread %d for waits over %s", limit->tid,
			     format_duration(limit->ns).text);
		else
			note("watching the threads named '%s' for waits over %s%s",
			     limit->comm, format_duration(limit->ns).text,
			     remark_on_name(&tasks, limit->comm));
	}
	free(tasks.items);
}

/* Call latency_trigger_close() even after a failure. */
int latency_trigger_open(struct latency_trigger *trigger,
			 const struct session *session)
{
	const struct latency_limits *limits = &session->options->latency_limits;
	u64 ring_size =
		max_u64(session->capture->config.buffer_size / RING_DIVISOR,
			SMALLEST_RING);

	*trigger = (struct latency_trigger){ session };
	latency_watch_init(&trigger->watch, limits);
	if (memory_check(ring_size) ||
	    sched_instance_open(&trigger->sched, &session->ftrace, limits,
				ring_size))
		return -1;
	note_limits(limits);
	return 0;
}

/* Tracing may have been stopped or restarted since the wait. */
static bool was_recorded(const struct session *session,
			 const struct task_wait *wait)
{
	/* The session's times are those of the daemon's time namespace. */
	u64 kernel_now = kernel_clock_ns(CLOCK_MONOTONIC);
	u64 begin = wait->begin + clock_ns(CLOCK_MONOTONIC) - kernel_now;

	return begin >= session->started &&
	       (session->running || begin + wait->ns <= session->stopped);
}

static void take_event(const struct task_event *event, void *context)
{
	struct search *search = context;
	struct task_wait wait;

	if (!latency_watch_take(&search->trigger->watch, event, &wait))
		return;
	search->found.count++;
	if (wait.ns > search->trigger->longest_late.ns)
		search->trigger->longest_late = wait;
	if (wait.ns > search->found.longest.ns &&
	    was_recorded(search->trigger->session, &wait))
		search->found.longest = wait;
}

/* Returns the waits that have ended since the last call, and were too long. */
struct late_waits latency_trigger_take(struct latency_trigger *trigger)
{
	struct search search = { trigger };

	if (!trigger->session)
		return search.found;
	sched_instance_read(&trigger->sched, take_event, &search);
	/* Warn only when the total has doubled, so that the log stays short. */
	if (trigger->sched.nr_lost > 2 * trigger->nr_lost_at_warning) {
		trigger->nr_lost_at_warning = trigger->sched.nr_lost;
		warning("--snapshot-on-latency has lost %llu events so far, and may have missed a wait; raise -b",
			trigger->sched.nr_lost);
	}
	return search.found;
}

void latency_trigger_close(struct latency_trigger *trigger)
{
	sched_instance_close(&trigger->sched);
	latency_watch_free(&trigger->watch);
	trigger->session = NULL;
}
