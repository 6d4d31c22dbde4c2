// SPDX-License-Identifier: GPL-2.0-only
/* How long each task has a CPU, and how often it is switched out and moved. */
#include "analysis/common/question.h"
#include "analysis/common/tasks.h"

/* The durations of the row are the task's time slices. */
struct cpu_row {
	struct row row;
	u64 switches;
	u64 preemptions;
	u64 migrations;
};

/**
 * struct running_task - a task's state
 * @task: the common part
 * @row: its counts so far; @row.migrations counts its sched_migrate_task events
 * @cpu_changes: how often it ran on another CPU than before
 * @left_out: its time slices that are not in @row
 */
struct running_task {
	struct task task;
	struct cpu_row row;
	u64 cpu_changes;
	struct left_out left_out;
};

/* @switched_at has the time of each CPU's last switch, or 0. */
struct cpu_time {
	struct scan *scan;
	struct answer *answer;
	struct tasks tasks;
	struct task_keys moved;
	struct field_key orig_cpu, dest_cpu;
	u64 switched_at[MAX_CPUS];
};

static struct running_task *running_task(struct task *task)
{
	return container_of(task, struct running_task, task);
}

static void add_cut(struct cpu_time *time, const struct task *task, u64 begin,
		    u32 cpu)
{
	if (task->is_chosen)
		answer_add_cut(time->answer, begin, cpu, "%s-%d ran",
			       task->comm, task->tid);
}

/*
 * @task has had @cpu from @begin or earlier until now. --from and --to take only a
 * part of such a slice, and that part counts. Returns false if it is not known.
 */
static bool count_part(struct cpu_time *time, struct task *task, u64 begin,
		       u32 cpu)
{
	const struct scan *scan = time->scan;

	if (!begin || scan_has_loss_since(scan, begin, cpu))
		return false;
	if (scan_covers(scan, cpu) && scan->now > begin)
		answer_count(time->answer, &running_task(task)->row.row,
			     scan->now - max_u64(begin, scan->from));
	return true;
}

/* Unlike tasks_is_running(), this stays true after a loss or an edge. */
static bool had_last_switch(const struct cpu_time *time,
			    const struct task *task, u32 cpu)
{
	return task->state == TASK_RUNNING && task->cpu == cpu &&
	       task->switched_at == time->switched_at[cpu];
}

/* Handles a slice that begins before an edge, or lacks its first switch. */
static void end_cut_slice(struct cpu_time *time, struct task *task, u32 cpu)
{
	const struct scan *scan = time->scan;
	u64 last_switch = time->switched_at[cpu], begin = 0;

	if (!last_switch)
		begin = scan->start;
	else if (had_last_switch(time, task, cpu))
		begin = last_switch;
	if (begin <= scan->from && count_part(time, task, begin, cpu))
		return;
	scan_leave_out(scan, last_switch, cpu, &running_task(task)->left_out);
	add_cut(time, task, begin, cpu);
}

static void end_slice(struct cpu_time *time, const struct task_switch *change)
{
	struct running_task *prev = running_task(change->prev);
	const struct scan *scan = time->scan;
	u32 cpu = change->cpu;
	u64 begin = time->switched_at[cpu];

	if (unlikely(begin < scan->edge_end ||
		     time->tasks.running[cpu] != change->prev))
		end_cut_slice(time, change->prev, cpu);
	else if (scan_accepts(scan, begin, cpu, &prev->left_out))
		answer_count(time->answer, &prev->row.row, scan->now - begin);

	if (scan_covers(scan, cpu)) {
		prev->row.switches++;
		prev->row.preemptions += change->prev_state == TASK_PREEMPTED;
	}
}

/* Counts the task's last time slice, if the switch that ends it is missing. */
static void leave_out_open_slice(struct cpu_time *time, struct task *task)
{
	if (unlikely(task->state == TASK_RUNNING) && task->tid)
		scan_leave_out(time->scan, task->switched_at, task->cpu,
			       &running_task(task)->left_out);
}

static void on_switch(void *context, const struct task_switch *change)
{
	struct cpu_time *time = context;
	struct task *next = change->next;

	if (unlikely(change->prev->cpu != change->cpu))
		leave_out_open_slice(time, change->prev);
	leave_out_open_slice(time, next);
	if (change->prev->tid)
		end_slice(time, change);
	time->switched_at[change->cpu] = time->scan->now;
	if (next->state != TASK_UNSEEN && next->cpu != change->cpu &&
	    scan_covers(time->scan, change->cpu))
		running_task(next)->cpu_changes++;
}

static void on_migration(void *context, const struct event *event)
{
	struct cpu_time *time = context;
	u32 cpu = event_number(event, time->dest_cpu);

	if (cpu != event_number(event, time->orig_cpu) &&
	    scan_covers(time->scan, cpu))
		running_task(tasks_named_in(&time->tasks, event, time->moved))
			->row.migrations++;
}

/* Ends the slice of a task that is running at the end of the traces, or at --to. */
static void end_last_slice(struct cpu_time *time, struct task *task)
{
	const struct scan *scan = time->scan;
	u64 begin = task->switched_at;
	bool has_begin = had_last_switch(time, task, task->cpu) ||
			 begin <= scan->from;

	if (has_begin && scan->now == scan->to &&
	    count_part(time, task, begin, task->cpu))
		return;
	leave_out_open_slice(time, task);
	add_cut(time, task, begin, task->cpu);
}

/* Both counts of migrations are at most the true one, so the larger is used. */
static void on_task_end(void *context, struct task *task)
{
	struct running_task *ended = running_task(task);
	struct cpu_time *time = context;
	struct cpu_row *row = xzalloc(sizeof(*row));

	if (task->tid && (tasks_is_running(&time->tasks, task) ||
			  had_last_switch(time, task, task->cpu)))
		end_last_slice(time, task);
	else
		leave_out_open_slice(time, task);
	*row = ended->row;
	row->row.name = xstrdup(task->comm);
	row->row.tid = task->tid;
	row->migrations = max_u64(row->migrations, ended->cpu_changes);
	if (task->is_chosen)
		left_out_add(&time->answer->left_out, &ended->left_out);
	if (task->is_chosen && (row->switches || row->row.durations.count))
		answer_add_row(time->answer, &row->row);
	else
		answer_drop_row(time->answer, &row->row);
}

static void start(void *state, struct scan *scan, struct answer *answer)
{
	static const struct task_ops ops = { sizeof(struct running_task),
					     on_switch, .ended = on_task_end };
	struct cpu_time *time = state;

	time->scan = scan;
	time->answer = answer;
	tasks_start(&time->tasks, scan, &ops, time);
	time->moved = tasks_make_keys(scan, "sched:", "pid", "comm");
	time->orig_cpu = scan_key(scan, "sched:", "orig_cpu");
	time->dest_cpu = scan_key(scan, "sched:", "dest_cpu");
	scan_listen(scan, (struct listener){ time, "sched:sched_migrate_task",
					     on_migration });
}

static void finish(void *state)
{
	struct cpu_time *time = state;

	tasks_finish(&time->tasks);
}

#define IN_CPU_ROW(member) offsetof(struct cpu_row, member)

const struct question cpu_question = {
	.name = "cpu",
	.summary = "the CPU time, switches and migrations of each task",
	.flags = QUESTION_PER_CPU,
	.needs = {
		.events = { SWITCH_EVENT },
		.record_options = "-e sched_switch -e sched_migrate_task " RECORD_TASKS,
	},
	.layout = {
		.title = "CPU time",
		.intervals = "time slices",
		.list_key = "tasks",
		.columns = {
			TOTAL_COLUMN,
			{ "Of a CPU", NULL, COLUMN_SHARE, IN_ROW(durations.total) },
			{ NULL, "max_ns", COLUMN_TIME, IN_ROW(durations.max) },
			{ "Switches", "switches", COLUMN_NUMBER, IN_CPU_ROW(switches) },
			{ "Preempted", "preemptions", COLUMN_NUMBER, IN_CPU_ROW(preemptions) },
			{ "Migrations", "migrations", COLUMN_NUMBER, IN_CPU_ROW(migrations) },
			TASK_COLUMNS,
		},
	},
	.state_size = sizeof(struct cpu_time),
	.start = start,
	.finish = finish,
};
