// SPDX-License-Identifier: GPL-2.0-only
/*
 * Collects the names and ids of tasks for the recorder. ftrace's comm cache is
 * not enough, because it is small and the direct lane does not update it. /proc
 * is not enough either, because it lacks exited tasks and those outside the
 * recorder's pid namespace.
 */
#include <linux/pid_namespace.h>
#include <linux/sched/signal.h>
#include <linux/slab.h>
#include <trace/events/sched.h>

#include "codec/plan.h"
#include "compat/events.h"
#include "tasks.h"

/*
 * Maps the tid of an exited thread to its tgid. The ring lane needs this
 * because it may encode a fork event long after the new thread has exited.
 *
 * The low 16 bits of the tid select a slot. The slot holds the tgid in its low
 * 22 bits and the remaining bits of the tid above them, or 0 if it is unused.
 * All recordings share the table, since they would all store the same values.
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

/*
 * A lookup that finds nothing returns the tid, which is already right for a
 * group leader. So a leader needs no slot, and writes one only to replace the
 * entry of an earlier thread with the same tid.
 */
static void save_exited_group(u32 tid, u32 tgid)
{
	if (find_exited_group(tid) != tgid)
		WRITE_ONCE(exited_groups[tid % NR_GROUP_SLOTS],
			   tid / NR_GROUP_SLOTS * GROUP_LIMIT + tgid);
}

/*
 * Returns the tgid of thread @tid, or @tid if the thread is unknown. An exiting
 * thread is saved in exited_groups before its pid is freed, so no thread is
 * missed while it exits. Context: any.
 */
u32 ringtap_find_group(struct thread_groups *unused, u32 tid)
{
	const struct task_struct *task;
	u32 tgid;

	/*
	 * A probe disables interrupts with raw_local_irq_save(), which lockdep
	 * does not see, so its checks would give false warnings here.
	 */
	lockdep_off();
	rcu_read_lock();
	task = pid_task(find_pid_ns(tid, &init_pid_ns), PIDTYPE_PID);
	tgid = task ? task->tgid : find_exited_group(tid);
	rcu_read_unlock();
	lockdep_on();
	return tgid;
}

/* The caller must hold rcu_read_lock(). */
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

/*
 * Context: the exiting task. Newer kernels call this with preemption enabled.
 */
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

/*
 * Moves up to @room exited tasks to @tasks, and returns their number. The
 * caller must hold the recording's lock, so that no other caller empties the
 * list between the test of the count and the removal.
 */
u32 ringtap_exits_take(struct ringtap_exits *exits, struct ringtap_task *tasks,
		       u32 room)
{
	u32 taken;

	/* Lock once per entry, so that preemption is disabled only briefly. */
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

/*
 * Call ringtap_exits_unregister() and tracepoint_synchronize_unregister()
 * first: the probe may still be running.
 */
void ringtap_exits_destroy(struct ringtap_exits *exits)
{
	kvfree(exits->tasks);
}
