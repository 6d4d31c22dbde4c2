// SPDX-License-Identifier: GPL-2.0-only
/*
 * Holds the cgroup that a recording is limited to, and applies it to the ring.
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

#include "cgroup_filter.h"
#include "compat/events.h"

#ifdef CONFIG_CGROUPS

#include <trace/events/cgroup.h>

/**
 * struct ringtap_cgroup_cpu - the state of one CPU's ring
 * @disabled: the buffer whose ring for this CPU is disabled, or NULL. While the
 *            probes are registered, only that CPU writes this, and it has
 *            interrupts disabled.
 * @call: makes the CPU look at its task again
 */
struct ringtap_cgroup_cpu {
	struct trace_buffer *disabled;
	call_single_data_t call;
};

static void set_ring(struct ringtap_cgroup_filter *filter, int cpu, bool on)
{
	struct ringtap_cgroup_cpu *state = per_cpu_ptr(filter->cpus, cpu);
	unsigned long flags;

	/* A task that wakes itself has only preemption disabled. */
	local_irq_save(flags);
	if (on && state->disabled) {
		ring_buffer_record_enable_cpu(state->disabled, cpu);
		state->disabled = NULL;
	} else if (!on && !state->disabled) {
		state->disabled = ringtap_instance_buffer(filter->instance);
		ring_buffer_record_disable_cpu(state->disabled, cpu);
	}
	local_irq_restore(flags);
}

static void follow_task(struct ringtap_cgroup_filter *filter,
			const struct task_struct *task)
{
	set_ring(filter, smp_processor_id(),
		 ringtap_cgroup_has(filter->cgroup, task));
}

static void allow_task(struct ringtap_cgroup_filter *filter,
		       const struct task_struct *task)
{
	if (ringtap_cgroup_has(filter->cgroup, task))
		set_ring(filter, smp_processor_id(), true);
}

static void follow_current(void *filter)
{
	follow_task(filter, current);
}

static void before_switch(void *filter, COMPAT_SWITCH_PARAMETERS)
{
	allow_task(filter, next);
}

static void after_switch(void *filter, COMPAT_SWITCH_PARAMETERS)
{
	follow_task(filter, next);
}

static void before_wakeup(void *filter, struct task_struct *task)
{
	allow_task(filter, task);
}

static void after_wakeup(void *filter, struct task_struct *task)
{
	follow_task(filter, current);
}

/*
 * A running task may have joined or left the cgroup. Context: interrupts are
 * disabled, so this cannot wait for other CPUs. If a call is still pending on a
 * CPU, that call will see the new cgroup.
 */
static void after_move(void *data, struct cgroup *target, const char *path,
		       struct task_struct *task, bool whole_process)
{
	struct ringtap_cgroup_filter *filter = data;
	struct task_struct *thread;

	rcu_read_lock();
	for_each_thread(task, thread)
	{
		int cpu = task_cpu(thread);

		if ((whole_process || thread == task) &&
		    READ_ONCE(thread->on_rq))
			smp_call_function_single_async(cpu,
						       &per_cpu_ptr(filter->cpus,
								    cpu)
								->call);
	}
	rcu_read_unlock();
}

static const struct hook {
	const char *system;
	const char *name;
	void *probe;
	int priority;
} hooks[] = {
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

static int set_hook(struct ringtap_cgroup_filter *filter,
		    const struct hook *hook, bool on)
{
	struct trace_event_file *file =
		ringtap_instance_get_event(filter->instance, hook->system,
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
						   filter, hook->priority) :
		    tracepoint_probe_unregister(tracepoint, hook->probe, filter);
}

static void remove_hooks(struct ringtap_cgroup_filter *filter, size_t count)
{
	unsigned int cpu;

	while (count--)
		set_hook(filter, &hooks[count], false);
	tracepoint_synchronize_unregister();
	/* A CPU runs its calls in order, so none is pending after this one. */
	on_each_cpu(follow_current, filter, true);
	for_each_possible_cpu(cpu)
		set_ring(filter, cpu, true);
}

/* Starts to limit the ring, if that was asked for and has not started yet. */
int ringtap_cgroup_filter_start(struct ringtap_cgroup_filter *filter)
{
	size_t i;

	if (!filter->cpus || filter->is_running)
		return 0;
	for (i = 0; i < ARRAY_SIZE(hooks); i++) {
		int err = set_hook(filter, &hooks[i], true);

		if (err) {
			remove_hooks(filter, i);
			return err;
		}
	}
	on_each_cpu(follow_current, filter, true);
	filter->is_running = true;
	return 0;
}

/* Enables every CPU's ring again. */
void ringtap_cgroup_filter_stop(struct ringtap_cgroup_filter *filter)
{
	if (filter->is_running)
		remove_hooks(filter, ARRAY_SIZE(hooks));
	filter->is_running = false;
}

static int allocate_cpus(struct ringtap_cgroup_filter *filter)
{
	unsigned int cpu;

	filter->cpus = alloc_percpu(struct ringtap_cgroup_cpu);
	if (!filter->cpus)
		return -ENOMEM;
	for_each_possible_cpu(cpu) {
		call_single_data_t *call = &per_cpu_ptr(filter->cpus, cpu)->call;

		call->func = follow_current;
		call->info = filter;
	}
	return 0;
}

/* A later request may add a flag, but must name the same cgroup. */
int ringtap_cgroup_filter_set(struct ringtap_cgroup_filter *filter,
			      const struct ringtap_instance *instance,
			      const struct ringtap_cgroup *request)
{
	struct cgroup *cgroup = cgroup_get_from_fd(request->fd);

	if (IS_ERR(cgroup))
		return PTR_ERR(cgroup);
	if (filter->cgroup) {
		cgroup_put(cgroup);
		if (cgroup != filter->cgroup)
			return -EBUSY;
	}
	filter->instance = instance;
	WRITE_ONCE(filter->cgroup, cgroup);
	return request->flags & RINGTAP_CGROUP_RING && !filter->cpus ?
		       allocate_cpus(filter) :
		       0;
}

/* No probe may use the filter any more. */
void ringtap_cgroup_filter_destroy(struct ringtap_cgroup_filter *filter)
{
	free_percpu(filter->cpus);
	if (filter->cgroup)
		cgroup_put(filter->cgroup);
}

#else

int ringtap_cgroup_filter_set(struct ringtap_cgroup_filter *filter,
			      const struct ringtap_instance *instance,
			      const struct ringtap_cgroup *request)
{
	return -EOPNOTSUPP;
}

int ringtap_cgroup_filter_start(struct ringtap_cgroup_filter *filter)
{
	return 0;
}

void ringtap_cgroup_filter_stop(struct ringtap_cgroup_filter *filter)
{
}

void ringtap_cgroup_filter_destroy(struct ringtap_cgroup_filter *filter)
{
}

#endif
