// SPDX-License-Identifier: GPL-2.0-only
#include <fnmatch.h>
#include <stdio.h>

#include "format/babeltrace/record.h"
#include "format/babeltrace/tasks.h"
#include "model/state.h"

/* The first row whose pattern matches "system:name" gives the &struct task_keys. */
static const struct task_event {
	const char *pattern;
	enum task_role role;
	const char *numbers[2];
	const char *tids[MAX_NAMED_TASKS];
	const char *names[MAX_NAMED_TASKS];
} task_events[] = {
	{ "sched:sched_switch",
	  ROLE_SWITCH,
	  { "prev_pid", "next_pid" },
	  { "prev_pid", "next_pid" },
	  { "prev_comm", "next_comm" } },
	{ "sched:sched_process_exec", ROLE_EXEC, { "old_pid", "pid" } },
	{ "sched:sched_process_fork", .tids = { "parent_pid", "child_pid" },
	  .names = { "parent_comm", "child_comm" } },
	/* This one has the name of the waiter, and the id of the other task. */
	{ "sched:sched_process_wait" },
	{ "sched:*", .tids = { "pid" }, .names = { "comm" } },
	{ "irq:irq_handler_entry", ROLE_IRQ_ENTRY },
	{ "irq:irq_handler_exit", ROLE_IRQ_EXIT },
	{ "irq_vectors:*_entry", ROLE_IRQ_ENTRY },
	{ "irq_vectors:*_exit", ROLE_IRQ_EXIT },
	{ "irq:softirq_entry", ROLE_SOFTIRQ_ENTRY },
	{ "irq:softirq_exit", ROLE_SOFTIRQ_EXIT },
	{ "*:lttng_statedump_process_state",
	  ROLE_TASK_DUMP,
	  { "pid", "ppid" },
	  { "tid" },
	  { "name" } },
	{ "*:lttng_statedump_block_device",
	  ROLE_DISK_DUMP,
	  { "dev", "dev" },
	  .names = { "diskname" } },
	{ "perf:perf_comm", .tids = { "tid" }, .names = { "comm" } },
	{ "*" },
};

/* Returns false if @name is given, and the record has no such integer. */
static bool find_number(const struct layout *layout, const char *name,
			const struct slot **slot)
{
	*slot = name ? slots_find(&layout->slots, name) : NULL;
	return !name || (*slot && (*slot)->kind == SLOT_INTEGER &&
			 (*slot)->width >= sizeof(u32));
}

static bool find_text(const struct layout *layout, const char *name,
		      const struct slot **slot)
{
	*slot = name ? slots_find(&layout->slots, name) : NULL;
	return !name || (*slot && ((*slot)->kind == SLOT_STRING ||
				   (*slot)->kind == SLOT_CHARACTERS));
}

/* Without its exit, an entry would mark all later events as an interrupt's. */
static bool lacks_exit(const struct layout *layout, const char *ctf_name)
{
	const char *suffix = strrchr(ctf_name, '_') ?: ctf_name;
	char *exit __autofree = xasprintf("%.*s_exit", (int)(suffix - ctf_name),
					  ctf_name);

	return streq(suffix, "_entry") &&
	       !tracer_declares(layout->tracer, exit);
}

void task_keys_init(struct task_keys *keys, const struct layout *layout,
		    const char *ctf_name)
{
	char *name __autofree = xasprintf("%s:%s", layout->system,
					  layout->name);
	const struct task_event *event = task_events;
	bool ok = layout->tracer->is_kernel;
	size_t i;

	while (fnmatch(event->pattern, name, 0))
		event++;
	keys->role = event->role;
	for (i = 0; i < MAX_NAMED_TASKS; i++)
		ok = ok &&
		     find_number(layout, event->numbers[i],
				 &keys->numbers[i]) &&
		     find_number(layout, event->tids[i], &keys->tids[i]) &&
		     find_text(layout, event->names[i], &keys->names[i]);
	if (!ok || (event->role && lacks_exit(layout, ctf_name)))
		*keys = (struct task_keys){};
	if (!find_text(layout, "procname", &keys->own_name))
		keys->own_name = NULL;
}

/* Call this when events that change the CPU's task may have been lost. */
void tasks_forget(struct followed_tasks *tasks, u32 cpu)
{
	tasks->cpus[cpu] = (struct cpu_task){};
	store_forget_tid(tasks->store, cpu);
}

static void set_name(struct followed_tasks *tasks, s32 tid, const char *name)
{
	if (!streq(task_names_find(&tasks->names, tid) ?: "", name))
		task_names_set(&tasks->names, tid, name);
}

/* The first switch also tells whose the CPU's earlier events were. */
static void set_task(struct followed_tasks *tasks, u32 cpu, s32 earlier_tid,
		     s32 tid)
{
	struct cpu_task *now = &tasks->cpus[cpu];

	if (now->nr_waiting) {
		store_set_tid(tasks->store, cpu, earlier_tid);
		tasks->nr_unknown -= now->nr_waiting;
	}
	*now = (struct cpu_task){ true, tid };
}

/* Old versions of LTTng list a task once for each of its namespaces. */
static void dump_task(struct followed_tasks *tasks,
		      const struct task_keys *keys, const struct buf *record)
{
	struct ringtap_task task = {
		.tid = (s32)record_number(record, keys->tids[0]),
		.tgid = (s32)record_number(record, keys->numbers[0]),
		.ppid = (s32)record_number(record, keys->numbers[1]),
		.state = TASK_STATE_UNKNOWN,
	};

	if (task.tid <= 0 || task_names_find(&tasks->dumped, task.tid))
		return;
	task_names_set(&tasks->dumped, task.tid, "dumped");
	snprintf(task.comm, sizeof(task.comm), "%s",
		 record_text(record, keys->names[0]));
	state_add_task(&tasks->state, &task);
}

static void dump_disk(struct followed_tasks *tasks,
		      const struct task_keys *keys, const struct buf *record)
{
	struct disk disk = { record_number(record, keys->numbers[0]) };

	snprintf(disk.name, sizeof(disk.name), "%s",
		 record_text(record, keys->names[0]));
	state_add_disk(&tasks->state, &disk);
}

/* Applies what holds for the event itself, such as that it is in an interrupt. */
static void enter(struct followed_tasks *tasks, u32 cpu,
		  const struct task_keys *keys, const struct buf *record)
{
	struct cpu_task *now = &tasks->cpus[cpu];
	s32 first = 0;

	if (keys->numbers[0])
		first = (s32)record_number(record, keys->numbers[0]);
	if (keys->role == ROLE_SWITCH)
		set_task(tasks, cpu, first, first);
	else if (keys->role == ROLE_EXEC)
		set_task(tasks, cpu, first,
			 (s32)record_number(record, keys->numbers[1]));
	else if (keys->role == ROLE_IRQ_ENTRY)
		now->irq_depth++;
	else if (keys->role == ROLE_SOFTIRQ_ENTRY)
		now->in_softirq = true;
	else if (keys->role == ROLE_TASK_DUMP)
		dump_task(tasks, keys, record);
	else if (keys->role == ROLE_DISK_DUMP)
		dump_disk(tasks, keys, record);
}

/* Applies what holds only after the event. */
static void leave(struct cpu_task *now, const struct task_keys *keys,
		  const struct buf *record)
{
	if (keys->role == ROLE_SWITCH)
		now->tid = (s32)record_number(record, keys->numbers[1]);
	else if (keys->role == ROLE_IRQ_EXIT && now->irq_depth)
		now->irq_depth--;
	else if (keys->role == ROLE_SOFTIRQ_EXIT)
		now->in_softirq = false;
}

/* Learns from @record, and sets those of its common fields that have no source. */
void tasks_follow(struct followed_tasks *tasks, u32 cpu,
		  const struct layout *layout, const struct task_keys *keys,
		  struct buf *record)
{
	struct cpu_task *now = &tasks->cpus[cpu];
	size_t i;

	if (keys->role)
		enter(tasks, cpu, keys, record);
	if (!layout->common[COMMON_FLAGS].class)
		record->data[RECORD_FLAGS] =
			(char)((now->irq_depth ? RECORD_IN_HARDIRQ : 0) |
			       (now->in_softirq ? RECORD_IN_SOFTIRQ : 0));
	if (!layout->common[COMMON_TID].class) {
		store_u32(record->data + RECORD_TID,
			  now->is_known ? now->tid : UNKNOWN_TID);
		now->nr_waiting += !now->is_known;
		tasks->nr_unknown += !now->is_known;
	}
	leave(now, keys, record);

	if (keys->own_name)
		set_name(tasks, (s32)load_u32(record->data + RECORD_TID),
			 record_text(record, keys->own_name));
	for (i = 0; i < MAX_NAMED_TASKS && keys->tids[i]; i++)
		set_name(tasks, (s32)record_number(record, keys->tids[i]),
			 record_text(record, keys->names[i]));
}
