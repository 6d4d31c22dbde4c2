// SPDX-License-Identifier: GPL-2.0-only
#include <fnmatch.h>

#include "format/perfetto/calls.h"
#include "format/perfetto/events.h"
#include "format/perfetto/markers.h"
#include "format/perfetto/owners.h"
#include "format/perfetto/sched.h"
#include "format/perfetto/tasks.h"
#include "util/log.h"

/* The kinds of event that only one instance may draw; see owners.h. */
enum track_kind {
	SHARED,
	SWITCHES,
	NEW_TASKS,
	HANDLERS,
	VECTORS,
	SOFTIRQS,
	WORK,
	GRAPH,
	NR_TRACK_KINDS,
};

/**
 * struct handler - writes the events of one class
 * @rule: the rule for the class, or NULL if Perfetto cannot draw its events
 * @known: with @rule, the payload that Perfetto draws
 * @rest: the fields for which @known has no room, or NULL
 * @whole: the event under its own name, with all its fields
 * @states: for sched_switch, the meaning of prev_state
 */
struct handler {
	const struct rule *rule;
	struct payload_encoder *known;
	struct payload_encoder *rest;
	struct payload_encoder *whole;
	struct task_states states;
};

/**
 * struct machine_events - the state for the events of one machine
 * @reader: the reader that they come from
 * @sched: the fields of switches and wake-ups
 * @pid: the thread that is created or freed
 * @has_wakings: there has been a sched_waking
 * @has_numbered_calls: Perfetto has been given a system call by its number
 * @owners: indexed by &enum track_kind
 * @handlers: indexed by class id; NULL for a class that has had no event
 */
struct machine_events {
	const struct event_reader *reader;
	struct sched_keys sched;
	struct field_key pid;
	bool has_wakings;
	bool has_numbered_calls;
	struct owners owners[NR_TRACK_KINDS];
	struct handler *handlers[RINGTAP_EXTENDED_ID];
};

/**
 * struct rule - makes Perfetto draw a kind of event
 * @system: the system of the events
 * @name: a shell pattern for their names
 * @draw: Writes the payload. It returns false if the event must still be written
 *        under its own name.
 * @track: the kind of event
 * @payload: The name of the payload in Event, or NULL if it is the event's name.
 *           An event that is drawn under another name is listed under both.
 * @lay_out: finds the payload's fields; NULL stands for layout_known()
 */
struct rule {
	const char *system;
	const char *name;
	bool (*draw)(struct machine_events *events, struct handler *handler,
		     const struct place *place);
	enum track_kind track;
	const char *payload;
	bool (*lay_out)(struct layout *layout, const struct event_class *class,
			const char *payload);
};

static bool draw_as_is(struct machine_events *events, struct handler *handler,
		       const struct place *place)
{
	payload_copy(handler->known, place);
	return true;
}

static bool draw_switch(struct machine_events *events, struct handler *handler,
			const struct place *place)
{
	sched_add_switch(&events->sched, &handler->states, handler->known,
			 place);
	return true;
}

static bool draw_waking(struct machine_events *events, struct handler *handler,
			const struct place *place)
{
	events->has_wakings = true;
	sched_add_waking(&events->sched, handler->known, place);
	return true;
}

/* Perfetto needs a sched_waking to show a thread as runnable. */
static bool draw_wakeup(struct machine_events *events, struct handler *handler,
			const struct place *place)
{
	const struct field_key success = events->sched.success;

	if (!events->has_wakings && (!event_has(place->event, success) ||
				     event_number(place->event, success)))
		sched_add_waking(&events->sched, handler->known, place);
	return false;
}

/* With this event, Perfetto begins or ends a thread. */
static bool draw_lifetime(struct machine_events *events,
			  struct handler *handler, const struct place *place)
{
	tasks_restart(place, event_int(place->event, events->pid));
	return draw_as_is(events, handler, place);
}

static bool draw_marker(struct machine_events *events, struct handler *handler,
			const struct place *place)
{
	return markers_add(handler->known, place);
}

static bool draw_entry(struct machine_events *events, struct handler *handler,
		       const struct place *place)
{
	if (!calls_enter(handler->known, place))
		return false;
	if (events->has_numbered_calls || tasks_current(place)->call.has_marker)
		return true;
	events->has_numbered_calls = true;
	if (!place->machine->has_call_names)
		warning("Perfetto will show system calls by number, apart from any that LTTng has named: it has their names only for x86 and Arm, and the trace names neither");
	return true;
}

static bool draw_exit(struct machine_events *events, struct handler *handler,
		      const struct place *place)
{
	return calls_exit(handler->known, place);
}

/* The first rule that matches applies. */
static const struct rule rules[] = {
	{ "sched", "sched_switch", draw_switch, SWITCHES },
	{ "sched", "sched_waking", draw_waking },
	{ "sched", "sched_wakeup", draw_wakeup, SHARED, "sched_waking" },
	{ "sched", "sched_process_free", draw_lifetime },
	{ "task", "task_newtask", draw_lifetime, NEW_TASKS },
	{ "task", "task_rename", draw_as_is },
	{ "irq", "irq_handler_e*", draw_as_is, HANDLERS },
	{ "irq", "softirq_e*", draw_as_is, SOFTIRQS },
	{ "irq_vectors", "local_timer_e*", draw_as_is, VECTORS },
	{ "irq_vectors", "*_entry", draw_as_is, VECTORS, "irq_handler_entry",
	  layout_vector },
	{ "irq_vectors", "*_exit", draw_as_is, VECTORS, "irq_handler_exit",
	  layout_vector },
	{ "workqueue", "workqueue_execute_*", draw_as_is, WORK },
	{ "raw_syscalls", "sys_enter", draw_entry },
	{ "raw_syscalls", "sys_exit", draw_exit },
	{ "syscalls", "sys_enter_*", draw_entry, SHARED, "sys_enter",
	  layout_call },
	{ "syscalls", "sys_exit_*", draw_exit, SHARED, "sys_exit",
	  layout_call },
	{ "power", "cpu_frequency*", draw_as_is },
	{ "power", "cpu_idle", draw_as_is },
	{ "ftrace", "print", draw_marker },
	{ "ftrace", "funcgraph_e*", draw_as_is, GRAPH },
	{ "ftrace", "fgraph_retaddr_entry", draw_as_is, GRAPH,
	  "funcgraph_entry" },
};

static const struct rule *find_rule(const struct event_class *class)
{
	const struct rule *rule;

	for (rule = rules; rule < rules + ARRAY_SIZE(rules); rule++)
		if (streq(rule->system, class->system) &&
		    !fnmatch(rule->name, class->name, 0))
			return rule;
	return NULL;
}

static void apply_rule(struct handler *handler, const struct rule *rule,
		       const struct event_class *class)
{
	struct layout known = {}, rest = {};

	if ((rule->lay_out ?: layout_known)(&known, class,
					    rule->payload ?: class->name)) {
		if (!rule->payload && layout_rest(&rest, &known))
			handler->rest = payload_open(&rest);
		handler->known = payload_open(&known);
		handler->rule = rule;
	}
	layout_free(&known);
	layout_free(&rest);
	if (rule->track == SWITCHES)
		task_states_parse(&handler->states, class);
}

static struct handler *new_handler(const struct event *event)
{
	const struct rule *rule = find_rule(event->class);
	struct handler *handler = xzalloc(sizeof(*handler));
	struct layout whole = {};

	layout_whole(&whole, event->class, event->trace->instances.count);
	handler->whole = payload_open(&whole);
	if (rule)
		apply_rule(handler, rule, event->class);
	return handler;
}

/* Returns false if the event must still be written under its own name. */
static bool draw(struct machine_events *events, struct handler *handler,
		 const struct place *place)
{
	const struct rule *rule = handler->rule;

	if (!rule || (rule->track != SHARED &&
		      !owners_allow(&events->owners[rule->track],
				    events->reader, place->event)))
		return false;
	if (!rule->draw(events, handler, place) || rule->payload)
		return false;
	if (handler->rest) {
		payload_read(handler->rest, place);
		if (!payload_is_blank(handler->rest))
			payload_write(handler->rest, place);
	}
	return true;
}

void events_add(struct machine_events *events, const struct place *place)
{
	struct handler **handler = &events->handlers[place->event->class_id];

	if (unlikely(!*handler))
		*handler = new_handler(place->event);
	tasks_current(place);
	if (!draw(events, *handler, place))
		payload_copy((*handler)->whole, place);
}

struct machine_events *events_open(struct event_reader *reader)
{
	struct machine_events *events = xzalloc(sizeof(*events));

	events->reader = reader;
	sched_keys_init(&events->sched, reader);
	events->pid = event_reader_key(reader, "*", "pid");
	return events;
}

void events_close(struct machine_events *events)
{
	size_t i;

	for (i = 0; i < ARRAY_SIZE(events->handlers); i++) {
		struct handler *handler = events->handlers[i];

		if (!handler)
			continue;
		payload_close(handler->known);
		payload_close(handler->rest);
		payload_close(handler->whole);
		free(handler);
	}
	for (i = 0; i < ARRAY_SIZE(events->owners); i++)
		owners_free(&events->owners[i]);
	free(events);
}
