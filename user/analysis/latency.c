// SPDX-License-Identifier: GPL-2.0-only
/* How long tasks wait from a wake-up until they run, and who is in the way. */
#include "analysis/common/interrupts.h"
#include "analysis/common/question.h"
#include "analysis/common/tasks.h"
#include "analysis/common/timeline.h"
#include "util/sort.h"

#define WAKING_EVENT "sched:sched_waking"
#define MAX_LISTED_CAUSES 5

/**
 * struct moment - where to look for a wait
 * @path: the trace, or NULL if it is not kept
 * @merged_paths: see &query.merged_paths
 * @begin: the time of the wake-up
 * @waker_cpu: the CPU of that event
 * @first_cpu: the CPU that the task was queued on
 * @cpu: the CPU on which it ran in the end
 */
struct moment {
	const char *path;
	const struct strings *merged_paths;
	u64 begin;
	u32 waker_cpu;
	u32 first_cpu;
	u32 cpu;
};

/* @main_cause describes the first of @causes, for the table. */
struct latency_row {
	struct row row;
	struct moment worst;
	struct causes causes;
	char *main_cause;
};

/**
 * struct waiting_task - a task's state
 * @task: the common part
 * @activity: stands for the task in the waits of others; NULL until it is needed
 * @is_waiting: @wait is on a CPU's timeline
 * @is_from_waking: the wait began at a sched_waking
 * @moment: the start of the wait
 * @wait: the wait
 * @row: its finished waits, or NULL
 * @left_out: its waits that are not in @row
 */
struct waiting_task {
	struct task task;
	const struct activity *activity;
	bool is_waiting;
	bool is_from_waking;
	struct moment moment;
	struct wait wait;
	struct latency_row *row;
	struct left_out left_out;
};

struct latency {
	struct scan *scan;
	struct answer *answer;
	struct tasks tasks;
	struct interrupts interrupts;
	struct timeline timeline;
	const struct activity *idle;
	const struct activity *unseen_move;
	bool has_wakeups;
	bool has_used_waking;
	struct task_keys woken;
	struct field_key target_cpu, success, dest_cpu;
};

static struct waiting_task *waiting_task(struct task *task)
{
	return container_of(task, struct waiting_task, task);
}

static const struct activity *activity_of(struct latency *latency,
					  struct task *task)
{
	struct waiting_task *waiter = waiting_task(task);

	if (!task->tid)
		return latency->idle;
	if (unlikely(!waiter->activity))
		waiter->activity = activities_get(
			&latency->interrupts.activities, ACTIVITY_TASK,
			NO_IRQ_NUMBER, task->comm);
	return waiter->activity;
}

static void on_rename(void *context, struct task *task)
{
	waiting_task(task)->activity = NULL;
}

/*
 * Ends a period in which @handler had @cpu, or else @task. If the last switch
 * was to another task, the switches in between are not in the trace.
 */
static __always_inline void end_period(struct latency *latency, u32 cpu,
				       const struct activity *handler,
				       struct task *task)
{
	const struct task *expected = latency->tasks.running[cpu];
	const struct activity *activity = handler ?:
						    latency->interrupts.unknown;
	s32 tid = 0;

	if (!handler && task && (!expected || expected == task)) {
		activity = activity_of(latency, task);
		tid = task->tid;
	}
	timeline_end_period(&latency->timeline, cpu, latency->scan->now,
			    activity, tid);
}

static void on_interrupt(void *context, const struct event *event,
			 const struct activity *handler)
{
	struct latency *latency = context;

	if (timeline_has_waits(&latency->timeline, event->cpu))
		end_period(latency, event->cpu, handler,
			   handler ? NULL :
				     tasks_current(&latency->tasks, event));
}

static void stop_waiting(struct waiting_task *waiter)
{
	if (waiter->is_waiting)
		timeline_remove_wait(&waiter->wait);
	waiter->is_waiting = false;
}

/* Ends a wait whose switch is not in the trace. */
static __always_inline void abandon_wait(struct latency *latency,
					 struct waiting_task *waiter)
{
	if (waiter->is_waiting)
		scan_leave_out(latency->scan, waiter->moment.begin,
			       waiter->wait.cpu, &waiter->left_out);
	stop_waiting(waiter);
}

static __always_inline u32 cpu_field(const struct latency *latency,
				     const struct event *event,
				     struct field_key key)
{
	u32 cpu = event_int(event, key);

	return event_has(event, key) && cpu < latency->scan->nr_cpus ?
		       cpu :
		       event->cpu;
}

/* A task that is woken before it has left its CPU does not wait. */
static __always_inline void begin_wait(struct latency *latency,
				       const struct event *event,
				       bool is_from_waking)
{
	struct task *task = tasks_named_in(&latency->tasks, event,
					   latency->woken);
	struct waiting_task *waiter = waiting_task(task);
	u32 cpu = cpu_field(latency, event, latency->target_cpu);

	if (waiter->is_from_waking && !is_from_waking)
		stop_waiting(waiter);
	abandon_wait(latency, waiter);
	if (!task->tid || tasks_is_running(&latency->tasks, task))
		return;
	waiter->is_waiting = true;
	waiter->is_from_waking = is_from_waking;
	waiter->moment = (struct moment){ .begin = latency->scan->now,
					  .waker_cpu = event->cpu,
					  .first_cpu = cpu };
	waiter->wait.causes.count = 0;
	timeline_add_wait(&latency->timeline, &waiter->wait, cpu,
			  latency->scan->now);
}

/* Old kernels also have this event for a task that needed no waking. */
static __always_inline void on_wakeup(void *context, const struct event *event)
{
	struct latency *latency = context;

	if (!event_has(event, latency->success) ||
	    event_number(event, latency->success))
		begin_wait(latency, event, false);
}

static void on_plain_wakeup(void *context, const struct event *event)
{
	struct latency *latency = context;

	latency->has_wakeups = true;
	on_wakeup(latency, event);
}

static void on_waking(void *context, const struct event *event)
{
	struct latency *latency = context;

	if (latency->has_wakeups)
		scan_skip_class(latency->scan, event);
	else
		begin_wait(latency, event, true);
}

static void on_trace(void *context, const struct trace *trace)
{
	struct latency *latency = context;

	latency->has_wakeups = false;
}

static void on_migration(void *context, const struct event *event)
{
	struct latency *latency = context;
	struct waiting_task *waiter = waiting_task(
		tasks_named_in(&latency->tasks, event, latency->woken));
	struct wait *wait = &waiter->wait;

	if (!waiter->is_waiting)
		return;
	end_period(latency, wait->cpu,
		   interrupts_current(&latency->interrupts, wait->cpu),
		   latency->tasks.running[wait->cpu]);
	timeline_divide(&latency->timeline, wait);
	timeline_remove_wait(wait);
	timeline_add_wait(&latency->timeline, wait,
			  cpu_field(latency, event, latency->dest_cpu),
			  latency->scan->now);
}

/* Without sched_migrate_task, the trace does not tell which CPU a task waited for. */
static void keep_worst(struct latency *latency, struct waiting_task *waiter,
		       u32 cpu)
{
	const struct scan *scan = latency->scan;
	struct latency_row *row = waiter->row;
	struct wait *wait = &waiter->wait;
	struct causes spare = row->causes;

	if (wait->cpu == cpu)
		timeline_divide(&latency->timeline, wait);
	else
		timeline_add_cause(&latency->timeline, wait, scan->now,
				   latency->unseen_move);
	row->causes = wait->causes;
	wait->causes = spare;
	row->worst = waiter->moment;
	row->worst.cpu = cpu;
	row->worst.path = scan->query->is_temporary ? NULL :
						      scan->current->path;
	row->worst.merged_paths = scan->query->merged_paths;
}

static void add_cut(struct latency *latency, const struct waiting_task *waiter)
{
	if (waiter->task.is_chosen)
		answer_add_cut(latency->answer, waiter->moment.begin,
			       waiter->wait.cpu, "%s-%d waited",
			       waiter->task.comm, waiter->task.tid);
}

static void end_wait(struct latency *latency, struct waiting_task *waiter,
		     u32 cpu)
{
	const struct scan *scan = latency->scan;
	u64 ns = scan->now - waiter->moment.begin;

	if (scan_accepts(scan, waiter->moment.begin, cpu, &waiter->left_out)) {
		waiter->row = waiter->row ?: xzalloc(sizeof(*waiter->row));
		if (ns > waiter->row->row.durations.max ||
		    !waiter->row->row.durations.count)
			keep_worst(latency, waiter, cpu);
		answer_count(latency->answer, &waiter->row->row, ns);
		latency->has_used_waking |= waiter->is_from_waking;
	} else {
		add_cut(latency, waiter);
	}
	stop_waiting(waiter);
}

/* Only a softirq can be preempted. If a handler seems to run, its exit is missing. */
static const struct activity *handler_at_switch(const struct latency *latency,
						u32 cpu)
{
	const struct activity *handler =
		interrupts_current(&latency->interrupts, cpu);

	if (unlikely(handler) && handler->kind == ACTIVITY_IRQ)
		return latency->interrupts.unknown;
	return handler;
}

static void on_switch(void *context, const struct task_switch *change)
{
	struct latency *latency = context;
	struct waiting_task *next = waiting_task(change->next);
	u32 cpu = change->cpu;

	if (timeline_has_waits(&latency->timeline, cpu))
		end_period(latency, cpu, handler_at_switch(latency, cpu),
			   change->prev);
	interrupts_switch(&latency->interrupts, cpu, change->prev->tid,
			  next->task.tid);

	/* Before its first switch, a task may be woken while it runs unnoticed. */
	if (change->prev->state == TASK_UNSEEN && !change->prev->is_new)
		stop_waiting(waiting_task(change->prev));
	abandon_wait(latency, waiting_task(change->prev));

	if (next->is_waiting)
		end_wait(latency, next, cpu);
	else if (next->task.tid && next->task.state != TASK_PREEMPTED)
		scan_leave_out(latency->scan, next->task.switched_at, cpu,
			       &next->left_out);
}

static int longest_first(const void *left, const void *right)
{
	const struct cause *a = left, *b = right;

	return compare_u64(b->ns, a->ns) ?:
		       strcmp(a->activity->name, b->activity->name);
}

static double percent_of_worst(const struct latency_row *row, u64 ns)
{
	return 100.0 * (double)ns / (double)row->row.durations.max;
}

static void add_row(struct latency *latency, struct waiting_task *waiter)
{
	waiter->row->row.name = xstrdup(waiter->task.comm);
	waiter->row->row.tid = waiter->task.tid;
	answer_add_row(latency->answer, &waiter->row->row);
}

static void rank_causes(struct latency_row *row)
{
	struct cause *first = row->causes.items;

	if (!row->causes.count)
		return;
	vec_sort(&row->causes, longest_first);
	row->main_cause = xasprintf("%.15s %.0f%%",
				    first->activity->kind == ACTIVITY_UNKNOWN ?
					    "unknown" :
					    first->activity->name,
				    percent_of_worst(row, first->ns));
}

/* --task selects by a task's last name, which is the name that its row shows. */
static void on_task_end(void *context, struct task *task)
{
	struct latency *latency = context;
	struct waiting_task *waiter = waiting_task(task);

	/* A task that no switch has shown may have been woken on its CPU. */
	if (tasks_is_running(&latency->tasks, task))
		stop_waiting(waiter);
	if (waiter->is_waiting && latency->tasks.running[waiter->wait.cpu])
		add_cut(latency, waiter);
	abandon_wait(latency, waiter);
	free(waiter->wait.causes.items);
	if (task->is_chosen)
		left_out_add(&latency->answer->left_out, &waiter->left_out);
	if (waiter->row && task->is_chosen)
		add_row(latency, waiter);
	else if (waiter->row)
		answer_drop_row(latency->answer, &waiter->row->row);
}

static void start(void *state, struct scan *scan, struct answer *answer)
{
	static const struct task_ops task_ops = { sizeof(struct waiting_task),
						  on_switch, on_rename,
						  on_task_end };
	static const struct interrupt_ops interrupt_ops = {
		.changing = on_interrupt
	};
	struct latency *latency = state;

	latency->scan = scan;
	latency->answer = answer;
	tasks_start(&latency->tasks, scan, &task_ops, latency);
	interrupts_start(&latency->interrupts, scan, &interrupt_ops, latency);
	latency->idle = activities_get(&latency->interrupts.activities,
				       ACTIVITY_IDLE, NO_IRQ_NUMBER, "idle");
	latency->unseen_move = activities_get(&latency->interrupts.activities,
					      ACTIVITY_UNKNOWN, NO_IRQ_NUMBER,
					      "unrecorded migration");
	latency->woken = tasks_make_keys(scan, "sched:", "pid", "comm");
	latency->target_cpu = scan_key(scan, "sched:", "target_cpu");
	latency->success = scan_key(scan, "sched:", "success");
	latency->dest_cpu = scan_key(scan, "sched:", "dest_cpu");
	scan_listen(scan, (struct listener){ latency, "sched:sched_wakeup",
					     on_plain_wakeup, on_trace });
	scan_listen(scan, (struct listener){ latency, "sched:sched_wakeup_new",
					     on_wakeup });
	scan_listen(scan,
		    (struct listener){ latency, WAKING_EVENT, on_waking });
	scan_listen(scan,
		    (struct listener){ latency, "sched:sched_migrate_task",
				       on_migration });
}

static void finish(void *state)
{
	struct latency *latency = state;
	struct strings *notes = &latency->answer->notes;
	struct row **row;

	tasks_finish(&latency->tasks);
	vec_for_each(row, &latency->answer->rows)
		rank_causes(container_of(*row, struct latency_row, row));
	if (latency->has_used_waking)
		strings_add(
			notes,
			"Without sched_wakeup, the waits count from sched_waking, which is earlier.");
	if (!latency->answer->nr_rows)
		return;
	if (interrupts_lack_exits(&latency->interrupts))
		strings_add(
			notes,
			"The trace has no exits from some interrupts, so the causes may be wrong.");
	if (!latency->interrupts.has_entries[0])
		vec_push(
			notes,
			xasprintf(
				"The trace has no %s events, so their time counts for the tasks.",
				latency->interrupts.has_entries[1] ?
					"interrupt handler" :
					"interrupt"));
}

static void free_state(void *state)
{
	struct latency *latency = state;

	timeline_free(&latency->timeline, latency->scan->nr_cpus);
	interrupts_free(&latency->interrupts);
}

static const struct latency_row *latency_row(const struct row *row)
{
	return container_of(row, const struct latency_row, row);
}

/* Returns the command that prints the events of the worst wait. The caller frees it. */
static char *report_line(const struct latency_row *row)
{
	const struct moment *worst = &row->worst;
	u64 end = worst->begin + row->row.durations.max;
	struct buf line = {};
	size_t i;

	buf_printf(&line, "ringtap report -t --cpu %u", worst->cpu);
	if (worst->first_cpu != worst->cpu)
		buf_printf(&line, ",%u", worst->first_cpu);
	if (worst->waker_cpu != worst->cpu &&
	    worst->waker_cpu != worst->first_cpu)
		buf_printf(&line, ",%u", worst->waker_cpu);
	buf_printf(&line, " --from %llu.%09llu --to %llu.%09llu",
		   worst->begin / NS_PER_S, worst->begin % NS_PER_S,
		   end / NS_PER_S, end % NS_PER_S);
	if (!worst->merged_paths)
		buf_add_shell_path(&line, worst->path);
	for (i = 0; worst->merged_paths && i < worst->merged_paths->count; i++)
		buf_add_shell_path(&line, worst->merged_paths->items[i]);
	return line.data;
}

static void print_cause(struct buf *out, const struct latency_row *row,
			const struct cause *cause)
{
	const struct activity *activity = cause->activity;

	buf_printf(out, "%9s %4.0f%%  %-7s  ", format_duration(cause->ns).text,
		   percent_of_worst(row, cause->ns),
		   activity_kind_names[activity->kind]);
	if (activity->kind == ACTIVITY_IDLE)
		buf_puts(out, "the CPU was leaving idle");
	else
		buf_add_name(out, activity->name);
	if (cause->tid == SEVERAL_TASKS)
		buf_puts(out, " (several threads)");
	else if (cause->tid)
		buf_printf(out, "-%d", cause->tid);
	else if (activity->irq != NO_IRQ_NUMBER)
		buf_printf(out, " (IRQ %d)", activity->irq);
	buf_puts(out, "\n");
}

static void print_worst(struct buf *out, const struct answer *answer)
{
	const struct latency_row *row = latency_row(answer->rows.items[0]);
	char *line __autofree = row->worst.path ? report_line(row) : NULL;
	u64 rest = row->row.durations.max;
	size_t i;

	buf_puts(out, "\n");
	buf_add_name(out, row->row.name);
	buf_printf(out, "-%llu waited %s for CPU %u. In the way:\n\n",
		   row->row.tid, format_duration(rest).text, row->worst.cpu);
	for (i = 0; i < min_u64(row->causes.count, MAX_LISTED_CAUSES); i++) {
		print_cause(out, row, &row->causes.items[i]);
		rest -= row->causes.items[i].ns;
	}
	if (i < row->causes.count)
		buf_printf(out, "%9s %4.0f%%  %zu more\n",
			   format_duration(rest).text,
			   percent_of_worst(row, rest), row->causes.count - i);
	buf_puts(
		out,
		line ? "\nTo see that moment:\n  " :
		       "\nTo look at such a moment, keep the trace with -o OUT.");
	buf_add_name(out, line ?: "");
	buf_puts(out, "\n");
}

static void add_json(struct json_object *object, const struct row *common,
		     const struct answer *answer)
{
	const struct latency_row *row = latency_row(common);
	char *line __autofree = row->worst.path ? report_line(row) : NULL;
	struct json_object *worst = json_add_object(object, "worst"), *list,
			   *item;
	const struct cause *cause;

	json_add_u64(worst, "begin_ns", row->worst.begin);
	json_add_u64(worst, "cpu", row->worst.cpu);
	list = json_add_array(worst, "causes");
	vec_for_each(cause, &row->causes) {
		item = json_append_object(list);
		json_add_text(item, "kind",
			      activity_kind_names[cause->activity->kind]);
		json_add_text(item, "name", cause->activity->name);
		json_add_u64(item, "ns", cause->ns);
		if (cause->tid > 0)
			json_add_s64(item, "tid", cause->tid);
		if (cause->activity->irq != NO_IRQ_NUMBER)
			json_add_s64(item, "irq", cause->activity->irq);
	}
	json_add_text(worst, "report", line);
}

static void free_row(struct row *row)
{
	free(latency_row(row)->causes.items);
	free(latency_row(row)->main_cause);
}

const struct question latency_question = {
	.name = "latency",
	.summary = "the wait from wake-up to running, and who was in the way",
	.needs = {
		.events = { SWITCH_EVENT, "sched:sched_wakeup," WAKING_EVENT },
		.record_options = "-e sched_switch -e 'sched_wakeup*' -e sched_migrate_task " RECORD_TASKS " " RECORD_INTERRUPTS,
	},
	.layout = {
		.title = "From wake-up to running",
		.intervals = "wake-ups",
		.list_key = "tasks",
		.columns = {
			WORST_COLUMN,
			PERCENTILE_COLUMNS,
			COUNT_COLUMN,
			{ NULL, "total_ns", COLUMN_TIME, IN_ROW(durations.total) },
			TASK_COLUMNS,
			{ "Worst: mostly", NULL, COLUMN_TEXT, offsetof(struct latency_row, main_cause) },
		},
		.print_after = print_worst,
		.add_json = add_json,
		.free_row = free_row,
	},
	.state_size = sizeof(struct latency),
	.start = start,
	.finish = finish,
	.free = free_state,
};
