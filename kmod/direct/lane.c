// SPDX-License-Identifier: GPL-2.0-only
/* The direct lane: attaches probes to events, and enables them on each CPU. */
#include <linux/mm.h>
#include <linux/slab.h>

#include "../compat/events.h"
#include "clock.h"
#include "function.h"
#include "graph.h"
#include "lane.h"
#include "preemption.h"
#include "stacks.h"
#include "syscalls.h"
#include "tracepoints.h"

static const struct {
	const char *name;
	const struct ringtap_direct_source *source;
} tracer_sources[] = {
	{ "function", &ringtap_function_source },
	{ "funcgraph_entry", &ringtap_graph_entry_source },
	{ "funcgraph_exit", &ringtap_graph_exit_source },
	{ "kernel_stack", &ringtap_kernel_stack_source },
	{ "user_stack", &ringtap_user_stack_source },
};

static bool is_tracer_event(const struct ringtap_event *request)
{
	return !strcmp(request->system, "ftrace");
}

/* Returns NULL if the lane cannot record the event. */
static const struct ringtap_direct_source *
choose_source(const struct ringtap_event *request)
{
	size_t i;

	if (!strcmp(request->system, "syscalls"))
		return &ringtap_syscall_source;
	if (!is_tracer_event(request))
		return &ringtap_tracepoint_source;
	/* ftrace has neither filters nor stacks for these events. */
	if (request->flags & GENERAL_PROBE_FLAGS)
		return NULL;
	for (i = 0; i < ARRAY_SIZE(tracer_sources); i++)
		if (!strcmp(request->name, tracer_sources[i].name))
			return tracer_sources[i].source;
	return NULL;
}

/*
 * Returns the event's file, with a reference. A tracer's event has no file, but
 * trace_event_ignore_this_pid() needs one, so it uses that of sched_switch.
 */
static struct trace_event_file *
get_event_file(const struct ringtap_direct *direct,
	       const struct ringtap_event *request)
{
	if (is_tracer_event(request))
		return ringtap_instance_get_event(direct->instance, "sched",
						  "sched_switch");
	return ringtap_instance_get_event(direct->instance, request->system,
					  request->name);
}

static bool lacks_stack(const struct ringtap_direct *direct, u32 flags)
{
	return (flags & RINGTAP_EVENT_KERNEL_STACK && !direct->kernel_stack) ||
	       (flags & RINGTAP_EVENT_USER_STACK && !direct->user_stack);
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
	if (lacks_stack(event->direct, event->flags))
		return RINGTAP_REFUSAL_NO_STACK;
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
		       struct ringtap_direct *direct, struct ringtap_plan *plan,
		       u32 flags)
{
	bool mono = direct->flags & RINGTAP_SETUP_MONO_CLOCK;

	event->direct = direct;
	event->cpus = direct->cpus;
	event->inline_cpus = direct->cpus;
	event->plan = plan;
	event->id = plan->id;
	event->tags = plan->tags;
	event->hidden_tgid = plan->flags & RINGTAP_EVENT_HIDE_OWN ?
				     direct->own_tgid :
				     -1;
	event->pid_filter = direct->flags & RINGTAP_SETUP_PID_FILTER;
	event->clock = mono ? NULL : ringtap_instance_buffer(direct->instance);
	event->context = direct->context;
	event->context_size = ringtap_context_size(direct->context);
	event->cgroup = direct->cgroup;
	event->flags = flags & GENERAL_PROBE_FLAGS;
	event->fast_room = direct->context ? INT_MAX : plan->fixed_room;
	if (IS_ENABLED(CONFIG_HAVE_EFFICIENT_UNALIGNED_ACCESS))
		event->in_place_size = plan->flat_size;
	if (plan->min_fixed_record <= DIRECT_MAX_RECORD)
		ringtap_event_choose_inline(event);
}

static void detach(struct ringtap_direct_event *event)
{
	if (event->source->detach)
		event->source->detach(event);
	list_move(&event->node, &event->direct->detached);
}

static void free_events(struct ringtap_direct *direct)
{
	struct ringtap_direct_event *event, *next;

	list_for_each_entry_safe(event, next, &direct->detached, node) {
		list_del(&event->node);
		if (!event->module)
			trace_put_event_file(event->file);
		kfree(event->plan);
		kfree(event);
	}
}

/* Waits for the probes of the detached events, and then frees those events. */
static void free_detached(struct ringtap_direct *direct)
{
	if (list_empty(&direct->detached))
		return;
	tracepoint_synchronize_unregister();
	/* A backlog may still refer to an event, until its owner returns. */
	synchronize_rcu();
	free_events(direct);
}

/**
 * ringtap_direct_add_event() - record an event on the direct lane
 * @direct: the lane
 * @request: names the event
 * @plan: the event's plan. On success the lane owns it, unless @request has
 *        RINGTAP_EVENT_ONLY_ASK.
 *
 * Context: the monitor's module_lock must be held.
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

	init_event(event, direct, plan, request->flags);
	event->source = choose_source(request);
	if (!event->source)
		goto free_event;
	event->file = get_event_file(direct, request);
	if (IS_ERR(event->file))
		goto free_event;

	if (compat_is_module_event(event->file->event_call))
		event->module = event->file->event_call->module;
	if (event->module && !(request->flags & RINGTAP_EVENT_MODULES))
		goto put_file;
	err = is_added(event) ? -EEXIST : find_refusal(event);
	if (err || request->flags & RINGTAP_EVENT_ONLY_ASK)
		goto put_file;
	free_detached(direct);
	err = event->source->attach(event);
	if (err)
		goto put_file;

	list_add(&event->node, &direct->events);
	if (event->module)
		trace_put_event_file(event->file);
	return 0;

put_file:
	trace_put_event_file(event->file);
free_event:
	kfree(event);
	return err;
}

/* The events of tracers and stacks are not found: they cannot change. */
static struct ringtap_direct_event *find_event(struct ringtap_direct *direct,
					       u32 id)
{
	struct ringtap_direct_event *event;

	list_for_each_entry(event, &direct->events, node)
		if (event->id == id &&
		    (event->source == &ringtap_tracepoint_source ||
		     event->source == &ringtap_syscall_source))
			return event;
	return NULL;
}

/*
 * Returns the file of the event with @id, or NULL. The file is valid as long as
 * the caller holds the monitor's module_lock.
 */
struct trace_event_file *ringtap_direct_find_file(struct ringtap_direct *direct,
						  u32 id)
{
	const struct ringtap_direct_event *event = find_event(direct, id);

	return event ? event->file : NULL;
}

/*
 * Replaces the GENERAL_PROBE_FLAGS of an event. Its probe stays registered, so
 * each hit is recorded once, with either the old flags or the new. The monitor's
 * module_lock must be held.
 */
int ringtap_direct_change_event(struct ringtap_direct *direct, u32 id, u32 flags)
{
	struct ringtap_direct_event *event = find_event(direct, id);

	if (!event)
		return -ENOENT;
	if (lacks_stack(direct, flags))
		return -ENODATA;

	/*
	 * The lane's pointers to the stacks' events must be visible before the
	 * flags are, or a probe could follow a NULL pointer. Pairs with the
	 * acquire in ringtap_probe_begin().
	 */
	smp_store_release(&event->flags, flags);
	WRITE_ONCE(event->inline_cpus,
		   flags ? direct->unused_cpus : direct->cpus);
	return 0;
}

/*
 * This does not wait for running probes, so that many events can be removed
 * quickly. The event is freed when the next one is added, if not earlier. The
 * monitor's module_lock must be held.
 */
int ringtap_direct_remove_event(struct ringtap_direct *direct, u32 id)
{
	struct ringtap_direct_event *event = find_event(direct, id);

	if (!event)
		return -ENOENT;
	detach(event);
	return 0;
}

static void set_modes(struct ringtap_direct *direct, bool is_on)
{
	u8 mode = direct->follows_ring ? DIRECT_FOLLOWS_RING : DIRECT_ON;
	unsigned int cpu;

	direct->is_on = is_on;
	for_each_possible_cpu(cpu) {
		struct ringtap_direct_cpu *dc = per_cpu_ptr(direct->cpus, cpu);

		/*
		 * The scratch memory and the stream must be visible before the
		 * mode is, or a probe could write through a NULL dc->scratch.
		 * Pairs with the acquire in ringtap_cpu_mode().
		 */
		smp_store_release(&dc->mode,
				  is_on && dc->selected ? mode : DIRECT_OFF);
	}
}

/* Makes the lane obey traceon and traceoff triggers, at a cost for each event. */
void ringtap_direct_follow_ring(struct ringtap_direct *direct, bool follows)
{
	direct->follows_ring = follows;
	set_modes(direct, direct->is_on);
}

int ringtap_direct_start(struct ringtap_direct *direct)
{
	unsigned int cpu;
	int err;

	if (!direct->lane.chan)
		return list_empty(&direct->events) ? 0 : -ENOBUFS;

	for_each_possible_cpu(cpu) {
		struct ringtap_direct_cpu *dc = per_cpu_ptr(direct->cpus, cpu);

		if (dc->selected && !dc->scratch)
			dc->scratch = kvzalloc_node(sizeof(*dc->scratch),
						    GFP_KERNEL,
						    cpu_to_node(cpu));
		if (dc->selected && !dc->scratch)
			return -ENOMEM;
	}
	ringtap_graph_start(direct);
	err = ringtap_function_start(direct);
	if (!err)
		set_modes(direct, true);
	return err;
}

void ringtap_direct_disable(struct ringtap_direct *direct)
{
	set_modes(direct, false);
	ringtap_function_stop(direct);
	ringtap_graph_stop(direct);
}

/*
 * Call ringtap_direct_disable() and wait for an RCU grace period first. This
 * function writes to the stream of every CPU, so no probe may be writing.
 */
void ringtap_direct_end_packets(struct ringtap_direct *direct)
{
	unsigned int cpu;

	ringtap_graph_count_missed(direct);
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

bool ringtap_direct_has_probes(void)
{
	return true;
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
	direct->unused_cpus = alloc_percpu(struct ringtap_direct_cpu);
	if (!direct->unused_cpus) {
		free_percpu(direct->cpus);
		return -ENOMEM;
	}

	for_each_possible_cpu(cpu)
		per_cpu_ptr(direct->cpus, cpu)->selected =
			cpumask_test_cpu(cpu, cpus);
	direct->instance = instance;
	direct->flags = setup->flags;
	direct->context = setup->context;
	direct->own_tgid = current->tgid;
	INIT_LIST_HEAD(&direct->events);
	INIT_LIST_HEAD(&direct->detached);
	ringtap_clock_get();
	ringtap_lane_init(&direct->lane, &direct->cpus->stream,
			  RINGTAP_LANE_DIRECT, setup->uuid);
	return 0;
}

/*
 * Removes the events of @mod, which is being unloaded. Call this with the
 * monitor's module_lock held, before ftrace frees the events' files.
 */
void ringtap_direct_remove_module(struct ringtap_direct *direct,
				  const struct module *mod)
{
	struct ringtap_direct_event *event, *next;

	list_for_each_entry_safe(event, next, &direct->events, node)
		if (event->module == mod)
			detach(event);
	free_detached(direct);
}

/* The monitor's module_lock must be held, if the monitor is running. */
void ringtap_direct_unregister(struct ringtap_direct *direct)
{
	struct ringtap_direct_event *event, *next;

	ringtap_graph_stop(direct);
	list_for_each_entry_safe(event, next, &direct->events, node)
		detach(event);
}

/*
 * Call ringtap_direct_unregister() and tracepoint_synchronize_unregister()
 * first: probes may still be running.
 */
void ringtap_direct_destroy(struct ringtap_direct *direct)
{
	unsigned int cpu;

	free_events(direct);
	ringtap_clock_put();
	kfree(direct->graph);
	for_each_possible_cpu(cpu)
		kvfree(per_cpu_ptr(direct->cpus, cpu)->scratch);
	ringtap_function_free(direct);
	kfree(direct->syscalls[0]);
	kfree(direct->syscalls[1]);
	ringtap_lane_free(&direct->lane);
	free_percpu(direct->unused_cpus);
	free_percpu(direct->cpus);
}
