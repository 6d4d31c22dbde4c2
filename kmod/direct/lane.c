// SPDX-License-Identifier: GPL-2.0-only
/* The direct lane: ties generated probes to tracepoints, and gates them. */
#include <linux/slab.h>

#include "lane.h"
#include "probe.h"

static const struct ringtap_probe probes_start RINGTAP_PROBE_SECTION;

static const struct ringtap_probe *find_probe(const char *system,
					      const char *name)
{
	const struct ringtap_probe *probe = &probes_start;

	/* The compiler knows of one element only. */
	OPTIMIZER_HIDE_VAR(probe);
	while (++probe != &ringtap_probes_end)
		if (!strcmp(probe->name, name) &&
		    !strcmp(probe->system, system))
			return probe;
	return NULL;
}

/* The running kernel derives the event's tracefs format from @theirs. */
static bool same_layout(const struct trace_event_fields *ours,
			const struct trace_event_fields *theirs)
{
	for (; ours->type && theirs->type; ours++, theirs++) {
		if (theirs->type == TRACE_FUNCTION_TYPE ||
		    strcmp(ours->name, theirs->name) ||
		    ours->size != theirs->size ||
		    ours->align != theirs->align ||
		    ours->is_signed != theirs->is_signed)
			return false;
	}
	return !ours->type && !theirs->type;
}

static bool probe_suits(const struct ringtap_probe *probe,
			const struct trace_event_call *call,
			const struct ringtap_plan *plan)
{
	u32 i;

	if (!(call->flags & TRACE_EVENT_FL_TRACEPOINT) || call->module)
		return false;
	/* A probe fills in no common field beyond the usual ones. */
	for (i = 0; i < plan->nr_ops; i++)
		if (plan->ops[i].offset < sizeof(struct trace_entry))
			return false;
	return plan->min_record <= probe->fixed_size &&
	       same_layout(probe->fields, call->class->fields_array);
}

/* The record is the CTF payload already, if the plan is one copy of it all. */
static bool can_write_in_place(const struct ringtap_direct *direct,
			       const struct ringtap_plan *plan)
{
	return IS_ENABLED(CONFIG_HAVE_EFFICIENT_UNALIGNED_ACCESS) &&
	       !direct->context && plan->nr_ops == 1 &&
	       plan->ops[0].kind == RINGTAP_OP_COPY &&
	       plan->ops[0].offset == sizeof(struct trace_entry);
}

static int attach(struct ringtap_direct *direct,
		  struct ringtap_direct_event *event)
{
	const struct ringtap_plan *plan = event->plan;
	bool mono = direct->flags & RINGTAP_SETUP_MONO_CLOCK;

	event->cpus = direct->cpus;
	event->hidden_tgid = plan->flags & RINGTAP_EVENT_HIDE_OWN ?
				     direct->own_tgid :
				     -1;
	event->pid_filter = direct->flags & RINGTAP_SETUP_PID_FILTER;
	event->clock = mono ? NULL : ringtap_instance_buffer(direct->instance);
	event->context = direct->context;
	event->context_size = ringtap_context_size(direct->context);
	if (can_write_in_place(direct, plan))
		event->in_place_size = plan->ops[0].size;

	/*
	 * ftrace's pid filter decides in probes of its own, before and after
	 * those of this priority, which is also that of its events.
	 */
	return tracepoint_probe_register(event->file->event_call->tp,
					 event->probe->function, event);
}

static bool is_added(const struct ringtap_direct *direct,
		     const struct ringtap_probe *probe)
{
	const struct ringtap_direct_event *event;

	list_for_each_entry(event, &direct->events, node)
		if (event->probe == probe)
			return true;
	return false;
}

/**
 * ringtap_direct_add_event() - record an event on the direct lane
 * @direct: the lane
 * @request: names the event
 * @plan: taken over on success
 *
 * Return: 0, -EOPNOTSUPP if the event has to take the ring lane, or another
 * negative errno.
 */
int ringtap_direct_add_event(struct ringtap_direct *direct,
			     const struct ringtap_event *request,
			     struct ringtap_plan *plan)
{
	const struct ringtap_probe *probe = find_probe(request->system,
						       request->name);
	struct ringtap_direct_event *event;
	int err = -EOPNOTSUPP;

	if (!probe)
		return -EOPNOTSUPP;
	if (is_added(direct, probe))
		return -EEXIST;
	event = kzalloc(sizeof(*event), GFP_KERNEL);
	if (!event)
		return -ENOMEM;

	event->probe = probe;
	event->plan = plan;
	event->file = ringtap_instance_get_event(
		direct->instance, request->system, request->name);
	if (IS_ERR(event->file))
		goto free_event;
	if (!probe_suits(probe, event->file->event_call, plan))
		goto put_file;
	err = attach(direct, event);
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

	if (list_empty(&direct->events))
		return 0;
	if (!direct->lane.chan)
		return -ENOBUFS;

	for_each_possible_cpu(cpu) {
		struct ringtap_direct_cpu *dc = per_cpu_ptr(direct->cpus, cpu);

		if (dc->selected && !dc->scratch)
			dc->scratch = kzalloc_node(sizeof(*dc->scratch),
						   GFP_KERNEL,
						   cpu_to_node(cpu));
		if (dc->selected && !dc->scratch)
			return -ENOMEM;
	}
	for_each_possible_cpu(cpu) {
		struct ringtap_direct_cpu *dc = per_cpu_ptr(direct->cpus, cpu);

		/* Pairs with the acquire in ringtap_probe_enter(). */
		smp_store_release(&dc->open, dc->selected);
	}
	return 0;
}

void ringtap_direct_close_gates(struct ringtap_direct *direct)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu)
		WRITE_ONCE(per_cpu_ptr(direct->cpus, cpu)->open, false);
}

/* The gates are closed and a grace period has passed: the streams are ours. */
void ringtap_direct_end_packets(struct ringtap_direct *direct)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu) {
		struct ringtap_direct_cpu *dc = per_cpu_ptr(direct->cpus, cpu);

		ringtap_probe_count_refused(dc);
		ringtap_stream_end_packet(&dc->stream);
	}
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
		tracepoint_probe_unregister(event->file->event_call->tp,
					    event->probe->function, event);
}

/* tracepoint_synchronize_unregister() comes between the above and this. */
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
	ringtap_lane_free(&direct->lane);
	free_percpu(direct->cpus);
}
