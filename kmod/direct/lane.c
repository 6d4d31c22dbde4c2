// SPDX-License-Identifier: GPL-2.0-only
/* The direct lane: attaches probes to events, and enables them on each CPU. */
#include <linux/slab.h>

#include "function.h"
#include "lane.h"
#include "preemption.h"
#include "syscalls.h"
#include "tracepoints.h"

static bool is_function(const struct ringtap_event *request)
{
	return !strcmp(request->system, "ftrace") &&
	       !strcmp(request->name, "function");
}

static const struct ringtap_direct_source *
choose_source(const struct ringtap_event *request)
{
	if (is_function(request))
		return &ringtap_function_source;
	return strcmp(request->system, "syscalls") ?
		       &ringtap_tracepoint_source :
		       &ringtap_syscall_source;
}

/*
 * Returns the event's file, with a reference. The function tracer has no file,
 * but trace_event_ignore_this_pid() needs one, so it uses that of sched_switch.
 */
static struct trace_event_file *
get_event_file(const struct ringtap_direct *direct,
	       const struct ringtap_event *request)
{
	if (is_function(request))
		return ringtap_instance_get_event(direct->instance, "sched",
						  "sched_switch");
	return ringtap_instance_get_event(direct->instance, request->system,
					  request->name);
}

static enum ringtap_refusal
find_refusal(const struct ringtap_direct_event *event)
{
	const struct ringtap_op *op = event->plan->ops;

	/*
	 * Refuse a plan that reads a common field which probes do not fill in.
	 */
	for (; op < event->plan->ops + event->plan->nr_ops; op++)
		if (op->offset < sizeof(struct trace_entry) &&
		    op->offset + op->size >
			    RECORD_HEAD_SIZE + COMPAT_ENTRY_EXTRA)
			return RINGTAP_REFUSAL_LAYOUT;
	return event->source->check ? event->source->check(event) :
				      RINGTAP_REFUSAL_OLD_KERNEL;
}

static bool is_added(const struct ringtap_direct_event *event)
{
	const struct ringtap_direct_event *other;

	list_for_each_entry(other, &event->direct->events, node)
		if (other->file == event->file && other->source == event->source)
			return true;
	return false;
}

static void init_event(struct ringtap_direct_event *event,
		       struct ringtap_direct *direct, struct ringtap_plan *plan)
{
	bool mono = direct->flags & RINGTAP_SETUP_MONO_CLOCK;

	event->direct = direct;
	event->cpus = direct->cpus;
	event->plan = plan;
	event->hidden_tgid = plan->flags & RINGTAP_EVENT_HIDE_OWN ?
				     direct->own_tgid :
				     -1;
	event->pid_filter = direct->flags & RINGTAP_SETUP_PID_FILTER;
	event->clock = mono ? NULL : ringtap_instance_buffer(direct->instance);
	event->context = direct->context;
	event->context_size = ringtap_context_size(direct->context);
	event->fast_room = plan->min_fixed_record > DIRECT_MAX_RECORD ||
					   direct->context ?
				   INT_MAX :
				   plan->fixed_room;
	if (IS_ENABLED(CONFIG_HAVE_EFFICIENT_UNALIGNED_ACCESS))
		event->in_place_size = plan->flat_size;
}

/**
 * ringtap_direct_add_event() - record an event on the direct lane
 * @direct: the lane
 * @request: names the event
 * @plan: the event's plan. On success the lane owns it, unless @request has
 *        RINGTAP_EVENT_ONLY_ASK.
 *
 * Return: 0, a positive &enum ringtap_refusal if the event has to use the ring
 *         lane, or a negative errno.
 */
int ringtap_direct_add_event(struct ringtap_direct *direct,
			     const struct ringtap_event *request,
			     struct ringtap_plan *plan)
{
	struct ringtap_direct_event *event = kzalloc(sizeof(*event), GFP_KERNEL);
	int err = RINGTAP_REFUSAL_NO_PROBE;

	if (!event)
		return -ENOMEM;

	init_event(event, direct, plan);
	event->source = choose_source(request);
	event->file = get_event_file(direct, request);
	if (IS_ERR(event->file))
		goto free_event;

	err = is_added(event) ? -EEXIST : find_refusal(event);
	if (err || request->flags & RINGTAP_EVENT_ONLY_ASK)
		goto put_file;
	err = event->source->attach(event);
	if (err)
		goto put_file;

	list_add(&event->node, &direct->events);
	return 0;

put_file:
	trace_put_event_file(event->file);
free_event:
	kfree(event);
	return err;
}

int ringtap_direct_start(struct ringtap_direct *direct)
{
	unsigned int cpu;
	int err;

	if (list_empty(&direct->events))
		return 0;
	if (!direct->lane.chan)
		return -ENOBUFS;

	for_each_possible_cpu(cpu) {
		struct ringtap_direct_cpu *dc = per_cpu_ptr(direct->cpus, cpu);

		if (dc->selected && !dc->scratch)
			dc->scratch = kzalloc_node(sizeof(*dc->scratch),
						   GFP_KERNEL, cpu_to_node(cpu));
		if (dc->selected && !dc->scratch)
			return -ENOMEM;
	}
	err = ringtap_function_start(direct);
	if (err)
		return err;

	for_each_possible_cpu(cpu) {
		struct ringtap_direct_cpu *dc = per_cpu_ptr(direct->cpus, cpu);

		/*
		 * The scratch memory and the stream must be visible before the
		 * flag is, or a probe could write through a NULL dc->scratch.
		 * Pairs with the acquire in ringtap_probe_enter().
		 */
		smp_store_release(&dc->enabled, dc->selected);
	}
	return 0;
}

void ringtap_direct_disable(struct ringtap_direct *direct)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu)
		WRITE_ONCE(per_cpu_ptr(direct->cpus, cpu)->enabled, false);
	ringtap_function_stop(direct);
}

/*
 * Call ringtap_direct_disable() and wait for an RCU grace period first. This
 * function writes to the stream of every CPU, so no probe may be writing.
 */
void ringtap_direct_end_packets(struct ringtap_direct *direct)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu) {
		struct ringtap_direct_cpu *dc = per_cpu_ptr(direct->cpus, cpu);

		ringtap_probe_count_nested_lost(dc);
		ringtap_stream_end_packet(&dc->stream);
	}
}

void __init ringtap_direct_global_init(void)
{
	ringtap_preemption_detect();
}

int ringtap_direct_init(struct ringtap_direct *direct,
			const struct ringtap_instance *instance,
			const struct ringtap_setup *setup,
			const struct cpumask *cpus)
{
	unsigned int cpu;

	direct->cpus = alloc_percpu(struct ringtap_direct_cpu);
	if (!direct->cpus)
		return -ENOMEM;

	for_each_possible_cpu(cpu)
		per_cpu_ptr(direct->cpus, cpu)->selected =
			cpumask_test_cpu(cpu, cpus);
	direct->instance = instance;
	direct->flags = setup->flags;
	direct->context = setup->context;
	direct->own_tgid = current->tgid;
	INIT_LIST_HEAD(&direct->events);
	ringtap_lane_init(&direct->lane, &direct->cpus->stream,
			  RINGTAP_LANE_DIRECT, setup->uuid);
	return 0;
}

void ringtap_direct_unregister(struct ringtap_direct *direct)
{
	struct ringtap_direct_event *event;

	list_for_each_entry(event, &direct->events, node)
		event->source->detach(event);
}

/*
 * Call ringtap_direct_unregister() and tracepoint_synchronize_unregister()
 * first: probes may still be running.
 */
void ringtap_direct_destroy(struct ringtap_direct *direct)
{
	struct ringtap_direct_event *event, *next;
	unsigned int cpu;

	list_for_each_entry_safe(event, next, &direct->events, node) {
		trace_put_event_file(event->file);
		kfree(event->plan);
		kfree(event);
	}
	for_each_possible_cpu(cpu)
		kfree(per_cpu_ptr(direct->cpus, cpu)->scratch);
	ringtap_function_free(direct);
	kfree(direct->syscalls[0]);
	kfree(direct->syscalls[1]);
	ringtap_lane_free(&direct->lane);
	free_percpu(direct->cpus);
}
