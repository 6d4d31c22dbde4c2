// SPDX-License-Identifier: GPL-2.0-only
/*
 * Finds the names of tasks. ftrace's own cache is small and does not see the
 * direct lane, and /proc shows neither the dead nor other pid namespaces.
 */
#include <linux/sched/signal.h>
#include <linux/slab.h>
#include <trace/events/sched.h>

#include "tasks.h"

#define MAX_EXITS 8192

static void describe_task(struct ringtap_task *entry,
			  const struct task_struct *task)
{
	entry->tid = task->pid;
	entry->tgid = task->tgid;
	strscpy_pad(entry->comm, task->comm, sizeof(entry->comm));
}

u32 ringtap_list_live_tasks(struct ringtap_task *tasks, u32 room)
{
	struct task_struct *process, *thread;
	u32 count = 0;

	rcu_read_lock();
	for_each_process_thread(process, thread)
		if (count < room)
			describe_task(&tasks[count++], thread);
	rcu_read_unlock();
	return count;
}

/* Context: the exiting task, with preemption off. */
static void note_exit(void *data, struct task_struct *task)
{
	struct ringtap_exits *exits = data;
	u32 count;

	raw_spin_lock(&exits->lock);
	if (exits->count < MAX_EXITS)
		describe_task(&exits->tasks[exits->count++], task);
	count = exits->count;
	raw_spin_unlock(&exits->lock);

	if (count >= MAX_EXITS / 8)
		ringtap_notices_post(exits->notices, RINGTAP_NOTICE_EXITED);
}

/* The recording's lock keeps takers apart. */
u32 ringtap_exits_take(struct ringtap_exits *exits, struct ringtap_task *tasks,
		       u32 room)
{
	u32 taken;

	/* One at a time, to keep the section without preemption short. */
	for (taken = 0; taken < room && READ_ONCE(exits->count); taken++) {
		raw_spin_lock(&exits->lock);
		tasks[taken] = exits->tasks[--exits->count];
		raw_spin_unlock(&exits->lock);
	}
	return taken;
}

int ringtap_exits_init(struct ringtap_exits *exits,
		       const struct ringtap_instance *instance,
		       struct ringtap_notices *notices)
{
	int err;

	exits->tasks = kvcalloc(MAX_EXITS, sizeof(*exits->tasks), GFP_KERNEL);
	if (!exits->tasks)
		return -ENOMEM;

	raw_spin_lock_init(&exits->lock);
	exits->notices = notices;
	exits->tracepoint = instance->exit_file->event_call->tp;

	check_trace_callback_type_sched_process_exit(note_exit);
	err = tracepoint_probe_register(exits->tracepoint, note_exit, exits);
	if (err)
		kvfree(exits->tasks);
	return err;
}

void ringtap_exits_unregister(struct ringtap_exits *exits)
{
	tracepoint_probe_unregister(exits->tracepoint, note_exit, exits);
}

/* tracepoint_synchronize_unregister() comes between the above and this. */
void ringtap_exits_destroy(struct ringtap_exits *exits)
{
	kvfree(exits->tasks);
}
