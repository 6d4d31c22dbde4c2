// SPDX-License-Identifier: GPL-2.0-only
/*
 * Describes tasks. ftrace's own cache of names is small and does not see the
 * direct lane, and /proc shows neither the dead nor other pid namespaces.
 */
#include <linux/pid_namespace.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>
#include <trace/events/sched.h>

#include "codec/plan.h"
#include "compat/events.h"
#include "tasks.h"

#define MAX_EXITS 8192

/*
 * The groups of threads that are gone, as the ring lane may encode a fork long
 * after it. The low bits of a thread's id pick the slot, which holds the others
 * above the group's id, or 0. All recordings note the same facts here.
 */
#define NR_GROUP_SLOTS 0x10000
#define GROUP_LIMIT BIT(22)
static u32 exited_groups[NR_GROUP_SLOTS];

static_assert(PID_MAX_LIMIT <= GROUP_LIMIT);

static u32 find_exited_group(u32 tid)
{
	u32 slot = READ_ONCE(exited_groups[tid % NR_GROUP_SLOTS]);

	return slot && slot / GROUP_LIMIT == tid / NR_GROUP_SLOTS ?
		       slot % GROUP_LIMIT :
		       tid;
}

/* A group's leader takes a slot only from a former holder of its own id. */
static void save_exited_group(u32 tid, u32 tgid)
{
	if (find_exited_group(tid) != tgid)
		WRITE_ONCE(exited_groups[tid % NR_GROUP_SLOTS],
			   tid / NR_GROUP_SLOTS * GROUP_LIMIT + tgid);
}

/* Context: any. A task's exit is noted before its id goes. */
u32 ringtap_find_group(struct thread_groups *unused, u32 tid)
{
	const struct task_struct *task;
	u32 tgid;

	/* A probe has turned interrupts off behind lockdep's back. */
	lockdep_off();
	rcu_read_lock();
	task = pid_task(find_pid_ns(tid, &init_pid_ns), PIDTYPE_PID);
	tgid = task ? task->tgid : find_exited_group(tid);
	rcu_read_unlock();
	lockdep_on();
	return tgid;
}

/* Context: under rcu_read_lock(). */
static void describe_task(struct ringtap_task *entry, struct task_struct *task)
{
	entry->tid = task->pid;
	entry->tgid = task->tgid;
	entry->ppid = pid_alive(task) ?
			      rcu_dereference(task->real_parent)->tgid :
			      0;
	entry->prio = task->prio;
	entry->cpu = task_cpu(task);
	entry->state = task_state_to_char(task);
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

/* Context: the exiting task. Newer kernels leave preemption on. */
static void probe_process_exit(void *data, COMPAT_EXIT_PARAMETERS)
{
	struct ringtap_exits *exits = data;
	u32 count;

	save_exited_group(task->pid, task->tgid);

	rcu_read_lock();
	raw_spin_lock(&exits->lock);
	if (exits->count < MAX_EXITS)
		describe_task(&exits->tasks[exits->count++], task);
	count = exits->count;
	raw_spin_unlock(&exits->lock);
	rcu_read_unlock();

	if (count >= MAX_EXITS / 8)
		ringtap_notifications_post(exits->notifications,
					   RINGTAP_NOTICE_EXITED);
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
		       struct ringtap_notifications *notifications)
{
	int err;

	exits->tasks = kvcalloc(MAX_EXITS, sizeof(*exits->tasks), GFP_KERNEL);
	if (!exits->tasks)
		return -ENOMEM;

	raw_spin_lock_init(&exits->lock);
	exits->notifications = notifications;
	exits->tracepoint = instance->exit_file->event_call->tp;

	check_trace_callback_type_sched_process_exit(probe_process_exit);
	err = tracepoint_probe_register(exits->tracepoint, probe_process_exit,
					exits);
	if (err)
		kvfree(exits->tasks);
	return err;
}

void ringtap_exits_unregister(struct ringtap_exits *exits)
{
	tracepoint_probe_unregister(exits->tracepoint, probe_process_exit,
				    exits);
}

/* tracepoint_synchronize_unregister() comes between the above and this. */
void ringtap_exits_destroy(struct ringtap_exits *exits)
{
	kvfree(exits->tasks);
}
