// SPDX-License-Identifier: GPL-2.0-only
#include "profile/rows_text.h"
#include "profile/tasks.h"
#include "util/sort.h"

/* Finds or adds the task @tid, which @event has or names. */
struct profile_task *profile_tasks_get(struct profile_tasks *tasks,
				       const struct event *event, s32 tid)
{
	struct profile_task *task = map_find(&tasks->by_tid, &tid, sizeof(tid));

	if (task)
		return task;
	task = xzalloc(sizeof(*task));
	task->tid = tid;
	task->stored_name = tid ? event_task_name(event, tid) : "<idle>";
	map_add(&tasks->by_tid, &tid, sizeof(tid), task);
	vec_push(&tasks->list, task);
	return task;
}

/* Returns NULL if the trace does not have the name. */
static const char *task_name(const struct profile_task *task)
{
	return *task->comm ? task->comm : task->stored_name;
}

static int compare_tids(const void *left, const void *right)
{
	const struct profile_task *a = *(struct profile_task *const *)left;
	const struct profile_task *b = *(struct profile_task *const *)right;

	return compare_u64((u32)a->tid, (u32)b->tid);
}

/* The tasks without a name come last. */
static int compare_names(const void *left, const void *right)
{
	const char *a = task_name(*(struct profile_task *const *)left);
	const char *b = task_name(*(struct profile_task *const *)right);

	return (a && b ? strcmp(a, b) : !a - !b) ?: compare_tids(left, right);
}

/* Prints the tasks that have the name of the one at @first. Returns the index after them. */
static size_t print_group(const struct profile_tasks *tasks, size_t first,
			  struct kernel_symbols *symbols, struct buf *out)
{
	struct profile_task **list = tasks->list.items;
	const char *name = task_name(list[first]);
	struct profile_rows sum = {};
	size_t at = first;

	while (at < tasks->list.count && task_name(list[at]) &&
	       streq(task_name(list[at]), name))
		rows_merge(&sum, &list[at++]->rows);
	buf_printf(out, "\ngroup: %s\n", name);
	rows_print(&sum, symbols, out);
	rows_free(&sum);
	return at;
}

static void print_global(struct profile_tasks *tasks,
			 struct kernel_symbols *symbols, struct buf *out)
{
	u32 cpu;

	if (tasks->system.list.count)
		buf_puts(out, "Global Events\n");
	rows_print(&tasks->system, symbols, out);
	for (cpu = 0; cpu < MAX_CPUS; cpu++) {
		if (tasks->cpus[cpu].list.count)
			buf_printf(out, "Global CPU[%u] Events\n", cpu);
		rows_print(&tasks->cpus[cpu], symbols, out);
	}
}

/* @machine has the symbols. With @by_comm, tasks of the same name are added up. */
void profile_tasks_print(struct profile_tasks *tasks,
			 const struct trace *machine, bool by_comm,
			 struct buf *out)
{
	struct kernel_symbols symbols = { machine };
	size_t at = 0;

	print_global(tasks, &symbols, out);
	vec_sort(&tasks->list, by_comm ? compare_names : compare_tids);
	while (by_comm && at < tasks->list.count &&
	       task_name(tasks->list.items[at]))
		at = print_group(tasks, at, &symbols, out);
	for (; at < tasks->list.count; at++) {
		struct profile_task *task = tasks->list.items[at];

		buf_printf(out, "\ntask: %s-%d\n", task_name(task) ?: "<...>",
			   task->tid);
		rows_print(&task->rows, &symbols, out);
	}
	kernel_symbols_free(&symbols);
}

void profile_tasks_free(struct profile_tasks *tasks)
{
	struct profile_task **task;
	u32 cpu;

	vec_for_each(task, &tasks->list) {
		kernel_stack_free(&(*task)->spare_stack);
		rows_free(&(*task)->rows);
	}
	free(tasks->list.items);
	map_clear(&tasks->by_tid, free);
	rows_free(&tasks->system);
	for (cpu = 0; cpu < MAX_CPUS; cpu++)
		rows_free(&tasks->cpus[cpu]);
}
