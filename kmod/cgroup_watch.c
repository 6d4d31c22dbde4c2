// SPDX-License-Identifier: GPL-2.0-only
/*
 * Follows which cgroup runs on each CPU, for the ring lane. The direct lane needs
 * none of this, because its probes can look at the current task.
 *
 * ftrace has no filter for cgroups. So a CPU's ring is disabled while a task
 * from outside the cgroup runs there. That works for every kind of event, and
 * the ring counts no loss. As with ftrace's pid filter, a switch or a wake-up is
 * recorded if either of its tasks is inside. So these events have one probe that
 * runs before ftrace's, and one that runs after it.
 */
#include <linux/ring_buffer.h>
#include <linux/sched/signal.h>
#include <linux/smp.h>
#include <trace/events/sched.h>

#include "cgroup_log.h"
#include "cgroup_watch.h"
#include "compat/events.h"

#ifdef CONFIG_CGROUPS

#include <trace/events/cgroup.h>

/**
 * struct ringtap_cgroup_cpu - the state of one CPU's ring
 * @disabled: the buffer whose ring for this CPU is disabled, or NULL. While the
 *            probes are registered, only that CPU writes this, and it has
 *            interrupts disabled.
 * @log: the cgroups that have run on the CPU
 * @call: makes the CPU look at its task again
 */
struct ringtap_cgroup_cpu {
	struct trace_buffer *disabled;
	struct ringtap_cgroup_log log;
	call_single_data_t call;
};

static void set_ring(struct ringtap_cgroup_watch *watch, int cpu, bool on)
{
	struct ringtap_cgroup_cpu *state = per_cpu_ptr(watch->cpus, cpu);
	unsigned long flags;

	/* A task that wakes itself has only preemption disabled. */
	local_irq_save(flags);
	if (on && state->disabled) {
		ring_buffer_record_enable_cpu(state->disabled, cpu);
		state->disabled = NULL;
	} else if (!on && !state->disabled) {
		state->disabled = ringtap_instance_buffer(watch->instance);
		ring_buffer_record_disable_cpu(state->disabled, cpu);
	}
	local_irq_restore(flags);
}

static void follow_task(struct ringtap_cgroup_watch *watch,
			const struct task_struct *task)
{
	if (READ_ONCE(watch->limits_ring))
		set_ring(watch, smp_processor_id(),
			 ringtap_cgroup_has(watch->cgroup, task));
}

static void allow_task(struct ringtap_cgroup_watch *watch,
		       const struct task_struct *task)
{
	if (READ_ONCE(watch->limits_ring) &&
	    ringtap_cgroup_has(watch->cgroup, task))
		set_ring(watch, smp_processor_id(), true);
}

/* Notes that @task runs from now on. Interrupts must be disabled. */
static void log_task(struct ringtap_cgroup_watch *watch,
		     const struct task_struct *task)
{
	struct ringtap_cgroup_log *log = &this_cpu_ptr(watch->cpus)->log;
	struct ringtap_cgroup_change change = {
		.id = ringtap_cgroup_id(task),
		.prev_id = ringtap_cgroup_id(current),
		.prev_tid = task == current ? -1 : current->pid,
	};

	/*
	 * The loads from the log must not pass this load, or they could find it
	 * without memory. Pairs with the release in allocate_logs().
	 */
	if (smp_load_acquire(&watch->has_log) &&
	    !ringtap_cgroup_log_has(log, task->pid, change.id))
		ringtap_cgroup_log_add(log,
				       ringtap_instance_buffer(watch->instance),
				       change);
}

static void follow_current(void *watch)
{
	follow_task(watch, current);
	log_task(watch, current);
}

static void before_switch(void *watch, COMPAT_SWITCH_PARAMETERS)
{
	allow_task(watch, next);
}

static void after_switch(void *data, COMPAT_SWITCH_PARAMETERS)
{
	struct ringtap_cgroup_watch *watch = data;
	struct ringtap_cgroup_cpu *state = this_cpu_ptr(watch->cpus);

	/* An ftrace snapshot has swapped the buffers, so disable the new one. */
	if (state->disabled &&
	    state->disabled != ringtap_instance_buffer(watch->instance))
		set_ring(watch, smp_processor_id(), true);
	follow_task(watch, next);
	log_task(watch, next);
}

static void before_wakeup(void *watch, struct task_struct *task)
{
	allow_task(watch, task);
}

static void after_wakeup(void *watch, struct task_struct *task)
{
	follow_task(watch, current);
}

/*
 * A running task may have joined or left the cgroup. Context: interrupts are
 * disabled, so this cannot wait for other CPUs. If a call is still pending on a
 * CPU, that call will see the new cgroup.
 */
static void after_move(void *data, struct cgroup *target, const char *path,
		       struct task_struct *task, bool whole_process)
{
	struct ringtap_cgroup_watch *watch = data;
	struct task_struct *thread;

	rcu_read_lock();
	for_each_thread(task, thread) {
		int cpu = task_cpu(thread);
		struct ringtap_cgroup_cpu *state = per_cpu_ptr(watch->cpus, cpu);

		if ((whole_process || thread == task) &&
		    READ_ONCE(thread->on_rq))
			smp_call_function_single_async(cpu, &state->call);
	}
	rcu_read_unlock();
}

struct hook {
	const char *system;
	const char *name;
	void *probe;
	int priority;
};

static const struct hook hooks[] = {
	{ "sched", "sched_switch", after_switch, INT_MIN },
	{ "sched", "sched_waking", after_wakeup, INT_MIN },
	{ "sched", "sched_wakeup", after_wakeup, INT_MIN },
	{ "sched", "sched_wakeup_new", after_wakeup, INT_MIN },
	{ "sched", "sched_switch", before_switch, INT_MAX },
	{ "sched", "sched_waking", before_wakeup, INT_MAX },
	{ "sched", "sched_wakeup", before_wakeup, INT_MAX },
	{ "sched", "sched_wakeup_new", before_wakeup, INT_MAX },
	{ "cgroup", "cgroup_attach_task", after_move, INT_MAX },
};

static int set_hook(struct ringtap_cgroup_watch *watch, const struct hook *hook,
		    bool on)
{
	struct trace_event_file *file =
		ringtap_instance_get_event(watch->instance, hook->system,
					   hook->name);
	struct tracepoint *tracepoint;

	if (IS_ERR(file))
		return PTR_ERR(file);
	/* The tracepoint is built in, so it outlives the reference. */
	tracepoint = file->event_call->tp;
	trace_put_event_file(file);

	check_trace_callback_type_sched_switch(before_switch);
	check_trace_callback_type_sched_waking(before_wakeup);
	check_trace_callback_type_cgroup_attach_task(after_move);
	return on ? tracepoint_probe_register_prio(tracepoint, hook->probe,
						   watch, hook->priority) :
		    tracepoint_probe_unregister(tracepoint, hook->probe, watch);
}

static void do_nothing(void *unused)
{
}

static void remove_hooks(struct ringtap_cgroup_watch *watch, size_t count)
{
	unsigned int cpu;

	while (count--)
		set_hook(watch, &hooks[count], false);
	tracepoint_synchronize_unregister();
	/*
	 * Wait for the calls of after_move(). A CPU runs those right after the
	 * first of these calls, and so before the second.
	 */
	on_each_cpu(do_nothing, NULL, true);
	on_each_cpu(do_nothing, NULL, true);
	for_each_possible_cpu(cpu)
		set_ring(watch, cpu, true);
}

static int allocate_logs(struct ringtap_cgroup_watch *watch)
{
	struct trace_buffer *buffer = ringtap_instance_buffer(watch->instance);
	unsigned int cpu;

	for_each_possible_cpu(cpu) {
		struct ringtap_cgroup_log *log =
			&per_cpu_ptr(watch->cpus, cpu)->log;

		/* A CPU that has no ring yet gets the smallest log. */
		if (!log->changes &&
		    ringtap_cgroup_log_allocate(log,
						ring_buffer_size(buffer, cpu),
						cpu))
			return -ENOMEM;
	}
	/*
	 * The logs must be visible before the flag is, or a probe could write
	 * to a log without memory. Pairs with the acquire in log_task().
	 */
	smp_store_release(&watch->has_log, true);
	return 0;
}

static int add_hooks(struct ringtap_cgroup_watch *watch)
{
	size_t i;

	for (i = 0; i < ARRAY_SIZE(hooks); i++) {
		int err = set_hook(watch, &hooks[i], true);

		if (err) {
			remove_hooks(watch, i);
			return err;
		}
	}
	watch->is_running = true;
	return 0;
}

/* Call this again if @watch->limits_ring or @watch->wants_log is set later. */
int ringtap_cgroup_watch_start(struct ringtap_cgroup_watch *watch)
{
	int err = watch->wants_log ? allocate_logs(watch) : 0;

	if (err || (!watch->limits_ring && !watch->wants_log))
		return err;
	err = watch->is_running ? 0 : add_hooks(watch);
	if (!err)
		on_each_cpu(follow_current, watch, true);
	return err;
}

/* Enables every CPU's ring again. */
void ringtap_cgroup_watch_stop(struct ringtap_cgroup_watch *watch)
{
	if (watch->is_running)
		remove_hooks(watch, ARRAY_SIZE(hooks));
	watch->is_running = false;
}

/* The find_cgroup() of a &struct ringtap_selection. @data is the watch. */
u64 ringtap_cgroup_watch_find(void *data, u32 cpu, u32 tid, u64 time)
{
	struct ringtap_cgroup_watch *watch = data;

	return ringtap_cgroup_log_find(&per_cpu_ptr(watch->cpus, cpu)->log, tid,
				       time);
}

/* A later request may add a flag, but must name the same cgroup. */
int ringtap_cgroup_watch_limit(struct ringtap_cgroup_watch *watch,
			       const struct ringtap_cgroup *request)
{
	struct cgroup *cgroup = cgroup_get_from_fd(request->fd);

	if (IS_ERR(cgroup))
		return PTR_ERR(cgroup);
	if (watch->cgroup) {
		cgroup_put(cgroup);
		if (cgroup != watch->cgroup)
			return -EBUSY;
	}
	WRITE_ONCE(watch->cgroup, cgroup);
	if (request->flags & RINGTAP_CGROUP_RING)
		WRITE_ONCE(watch->limits_ring, true);
	return 0;
}

int ringtap_cgroup_watch_init(struct ringtap_cgroup_watch *watch,
			      const struct ringtap_instance *instance)
{
	unsigned int cpu;

	watch->instance = instance;
	watch->cpus = alloc_percpu(struct ringtap_cgroup_cpu);
	if (!watch->cpus)
		return -ENOMEM;
	for_each_possible_cpu(cpu) {
		call_single_data_t *call = &per_cpu_ptr(watch->cpus, cpu)->call;

		call->func = follow_current;
		call->info = watch;
	}
	return 0;
}

/* No probe may use the watch any more. */
void ringtap_cgroup_watch_destroy(struct ringtap_cgroup_watch *watch)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu)
		ringtap_cgroup_log_free(&per_cpu_ptr(watch->cpus, cpu)->log);
	free_percpu(watch->cpus);
	if (watch->cgroup)
		cgroup_put(watch->cgroup);
}

#else

int ringtap_cgroup_watch_init(struct ringtap_cgroup_watch *watch,
			      const struct ringtap_instance *instance)
{
	return 0;
}

int ringtap_cgroup_watch_limit(struct ringtap_cgroup_watch *watch,
			       const struct ringtap_cgroup *request)
{
	return -EOPNOTSUPP;
}

int ringtap_cgroup_watch_start(struct ringtap_cgroup_watch *watch)
{
	return 0;
}

void ringtap_cgroup_watch_stop(struct ringtap_cgroup_watch *watch)
{
}

u64 ringtap_cgroup_watch_find(void *data, u32 cpu, u32 tid, u64 time)
{
	return 0;
}

void ringtap_cgroup_watch_destroy(struct ringtap_cgroup_watch *watch)
{
}

#endif
