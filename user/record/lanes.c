// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>

#include "ftrace/events.h"
#include "ftrace/tracefs.h"
#include "ftrace/triggers.h"
#include "ftrace/user_stacks.h"
#include "record/lane_events.h"
#include "record/lane_tracer.h"
#include "record/lanes.h"
#include "schema/pattern.h"
#include "util/log.h"

#define MAX_EVENTS_NAMED 4

void lanes_count_on_ring(struct lanes *lanes, const char *system,
			 const char *name, struct ring_cause why)
{
	lanes->nr_ring++;
	ring_causes_add(&lanes->causes, why, xasprintf("%s:%s", system, name));
}

void lanes_skip_event(struct selected_event *event, int err)
{
	/*
	 * Do not warn if the event's module or probe has just been removed, or
	 * if the lane has the event already.
	 */
	if (err != -ENOENT && err != -ENODEV && err != -EEXIST)
		warning("cannot record %s:%s: %s", event->system, event->name,
			strerror(-err));
	event->enabled = false;
}

/*
 * Returns the reason why @event needs the ring lane. Otherwise returns NULL, and
 * sets *@flags to the RINGTAP_EVENT_* bits for the direct lane.
 */
static const char *why_ring(const struct lanes *lanes,
			    const struct selected_event *event, u32 *flags)
{
	const struct instance *instance = &lanes->ftrace->instance;
	const char *condition;

	if (event->may_appear)
		return "-a or a trigger can enable events later";
	if (!instance->is_new && event_has_triggers(instance, event))
		return "the instance has a trigger of its own";

	*flags = lanes->stacks_for_all;
	if (event->has_user_stacks)
		*flags |= RINGTAP_EVENT_USER_STACK;
	if (event->filtered_by ||
	    (!instance->is_new && event_has_filter(instance, event)))
		*flags |= RINGTAP_EVENT_FILTER;
	if (!event->triggers.count)
		return NULL;

	condition = stack_trigger_condition(event->triggers.items[0]);
	if (!condition || event->triggers.count > 1)
		return "only ftrace can fire this trigger";
	/*
	 * A trigger fires even for an event that its filter drops, and its
	 * stack comes in addition to that of -T.
	 */
	if (*flags & (RINGTAP_EVENT_FILTER | RINGTAP_EVENT_KERNEL_STACK))
		return "only ftrace can combine a trigger with a filter or -T";
	*flags |= RINGTAP_EVENT_KERNEL_STACK |
		  (*condition ? RINGTAP_EVENT_FILTER_STACK : 0);
	return NULL;
}

/* Like lane_add_event(), but also sets the condition of a stack. */
static int add_event(struct lanes *lanes, const struct selected_event *event,
		     u32 flags, struct ring_cause *why)
{
	const struct instance *instance = &lanes->ftrace->instance;
	bool has_condition = flags & RINGTAP_EVENT_FILTER_STACK;
	int lane;

	/*
	 * The direct lane finds the condition in the event's filter, which is
	 * otherwise unused. If the kernel refuses it, setting the trigger on the
	 * ring lane reports the mistake.
	 */
	if (has_condition &&
	    event_set_filter(instance, event,
			     stack_trigger_condition(event->triggers.items[0])))
		why->text = "the kernel refuses the trigger's condition";
	lane = lane_add_event(lanes, event->system, event->name, flags, why);
	if (has_condition && lane != RINGTAP_LANE_DIRECT)
		event_set_filter(instance, event, NO_FILTER);
	return lane;
}

/* Like lane_add_event(), but adds the flags that @event needs to @flags. */
int lanes_add_event(struct lanes *lanes, const struct selected_event *event,
		    u32 flags, struct ring_cause *why)
{
	u32 tags = lanes->trace->schema.tags, needed = 0;
	int lane;

	why->text = why->text ?: why_ring(lanes, event, &needed);
	lane = add_event(lanes, event, flags | needed, why);
	/*
	 * The schema's tags affect the names of other events, so an event that
	 * is declared but not enabled must not add any.
	 */
	if (!event->enabled)
		lanes->trace->schema.tags = tags;
	return lane;
}

/*
 * Gives each selected event a lane. On return, only the ring lane's events are
 * still marked as enabled, since only they must be enabled in ftrace.
 */
static void add_selection(struct lanes *lanes, struct selection *selection,
			  const char *common_cause)
{
	struct selected_event *event;

	vec_for_each(event, selection) {
		struct ring_cause why = { common_cause };
		int lane;

		if (!event->enabled && !event->may_appear)
			continue;
		lane = lanes_add_event(lanes, event, 0, &why);
		event->is_direct = lane == RINGTAP_LANE_DIRECT;
		if (lane < 0)
			lanes_skip_event(event, lane);
		else if (event->is_direct)
			event->enabled = false;
		else if (event->enabled)
			lanes_count_on_ring(lanes, event->system, event->name,
					    why);
	}
}

/*
 * ftrace adds user stacks to all the events of an instance or to none. Call this
 * after add_selection(), when only the ring lane's events are enabled.
 */
static int set_ring_user_stacks(struct lanes *lanes,
				const struct selection *selection)
{
	const struct ftrace_config *config = &lanes->options->ftrace;
	struct ring_cause extra = {
		"ftrace adds them to every event on the ring lane"
	};
	const struct selected_event *event;
	char *text __autofree = NULL;

	if (!config->user_stacks)
		return 0;
	lanes->ring_has_user_stacks |= config->user_stacks_for_all;
	vec_for_each(event, selection) {
		lanes->ring_has_user_stacks |= event->has_user_stacks &&
					       !event->is_direct;
		if (event->enabled && !event->has_user_stacks &&
		    !config->user_stacks_for_all)
			vec_push(&lanes->ring_without_user_stacks,
				 xasprintf("%s:%s", event->system,
					   event->name));
	}
	if (!lanes->ring_has_user_stacks)
		return 0;

	extra.events = lanes->ring_without_user_stacks;
	text = ring_cause_describe(&extra, MAX_EVENTS_NAMED);
	if (extra.events.count)
		warning("events after --user-stacks get user stacks too: %s",
			text);
	strings_free(&lanes->ring_without_user_stacks);
	return user_stacks_enable(&lanes->ftrace->instance);
}

/*
 * Applying --cgroup to the ring slows down every task's switches. So do that only
 * if the ring may get more than the markers that the module copies there.
 */
static int set_ring_cgroup(const struct lanes *lanes,
			   const struct selection *selection)
{
	bool is_needed = lanes_use_ring(lanes) || !lanes->ftrace->is_private;
	const struct selected_event *event;

	vec_for_each(event, selection)
		is_needed |= !event->is_direct &&
			     (event->may_appear || event->triggers.count);
	return lanes->options->cgroup && is_needed ?
		       lanes->capture->ops->limit_ring(lanes->capture) :
		       0;
}

static int set_filters(const struct lanes *lanes,
		       const struct selection *selection)
{
	return events_set_filters(&lanes->ftrace->instance,
				  &lanes->options->ftrace.requests, selection);
}

/* Enables the events of the ring lane, and sets the triggers that ftrace fires. */
int lanes_switch_on(struct lanes *lanes, struct selection *selection)
{
	const struct event_requests *requests =
		&lanes->options->ftrace.requests;
	const struct instance *instance = &lanes->ftrace->instance;
	struct selected_event *event;

	if (set_ring_user_stacks(lanes, selection) ||
	    set_ring_cgroup(lanes, selection))
		return -1;
	vec_for_each(event, selection) {
		int err = event->enabled ? event_switch(instance, event, true) :
					   0;

		if (err) {
			lanes_skip_event(event, err);
			lanes->nr_ring--;
		}
	}
	return events_set_triggers(instance, requests, selection, false);
}

/* Deselects the events in @recorded, which are being recorded already. */
static void drop_recorded(struct selection *selection,
			  const struct strings *recorded, bool drop_settings)
{
	struct selected_event *event;

	vec_for_each(event, selection) {
		char *entry __autofree = xasprintf("%s:%s", event->system,
						   event->name);

		if (!strings_have(recorded, entry))
			continue;
		event->enabled = false;
		event->may_appear = false;
		if (drop_settings) {
			event->has_user_stacks = false;
			event->filtered_by = NULL;
			event->triggers.count = 0;
		}
	}
}

/* Adds the events that were already enabled in an existing instance. */
static void adopt_enabled(struct lanes *lanes, struct selection *selection)
{
	struct ring_cause why = { "the instance had its own events enabled" };
	struct strings enabled = {};
	char **entry;

	instance_read_enabled(&lanes->ftrace->instance, &enabled);
	drop_recorded(selection, &enabled, false);
	vec_for_each(entry, &enabled) {
		char *system __autofree = NULL;
		const char *name = entry_split(*entry, &system);

		if (name && lane_add_event(lanes, system, name, 0, &why) >= 0)
			lanes_count_on_ring(lanes, system, name, why);
	}
	strings_free(&enabled);
}

static int read_selection(struct lanes *lanes, struct selection *selection,
			  bool is_first)
{
	const struct ftrace_config *config = &lanes->options->ftrace;
	struct strings catalog = {};
	int err = config->requests.count || config->functions.count ||
				  config->all_formats ?
			  tracefs_list_events(&catalog) :
			  0;

	if (!err && is_first && !config->ignore_missing)
		err = check_requests(&config->requests, &catalog);
	if (!err)
		select_events(config, &catalog, selection);
	if (!err && is_first)
		lanes->awaits_events = requests_await_events(&config->requests,
							     &catalog);
	if (!err && is_first)
		selection_check_exclusions(config, &catalog, selection);
	strings_free(&catalog);
	return err;
}

/* Returns a reason that forces all events onto the ring lane, or NULL. */
static const char *find_common_cause(const struct lanes *lanes)
{
	if (!lanes->capture->is_module)
		return "the module is not in use";
	if (lanes->options->ring_only)
		return "--lane ring asks for it";
	if (lanes->options->is_flight &&
	    strings_have(&lanes->options->ftrace.options, "nooverwrite"))
		return "only ftrace can keep a flight recorder's oldest events";
	return why_ring_for_all(&lanes->ftrace->instance,
				&lanes->options->ftrace);
}

int lanes_assign(struct lanes *lanes)
{
	const struct ftrace_config *config = &lanes->options->ftrace;
	const struct instance *instance = &lanes->ftrace->instance;
	struct selection selection = {};
	int err;

	lanes->common_cause = find_common_cause(lanes);
	lanes->has_late_direct = !lanes->common_cause &&
				 lanes->capture->has_probe_flags;
	lanes->stacks_for_all = stacks_for_all(instance, config);
	err = read_selection(lanes, &selection, true) ?:
		      lane_tracer_assign(lanes)	      ?:
		      set_filters(lanes, &selection);

	if (!err && config->ignore_missing && lanes->awaits_events &&
	    !lanes->capture->is_module)
		warning("without the module, events that appear later are not recorded");
	if (!err) {
		if (!instance->is_new)
			adopt_enabled(lanes, &selection);
		add_selection(lanes, &selection, lanes->common_cause);
		err = lanes_switch_on(lanes, &selection);
	}
	selection_free(&selection);
	return err;
}

/* Returns why an event that comes after the start needs the ring lane, or NULL. */
const char *lanes_late_cause(const struct lanes *lanes)
{
	if (!lanes->common_cause && !lanes_have_direct_buffers(lanes))
		return "the recording started without the direct lane";
	return lanes->common_cause;
}

/*
 * Adds the matching events of a module that has just been loaded. If there are
 * any, @declare is called before the module may raise them.
 */
int lanes_assign_new(struct lanes *lanes, int (*declare)(void *context),
		     void *context)
{
	size_t nr_classes = lanes->trace->schema.classes.count;
	struct selection selection = {};
	size_t nr_ring = lanes->nr_ring;
	struct strings recorded = {};
	struct selected_event *event;
	int err = read_selection(lanes, &selection, false);

	instance_read_enabled(&lanes->ftrace->instance, &recorded);
	lane_list_direct(lanes, &recorded);
	drop_recorded(&selection, &recorded, true);
	/*
	 * Keep recording even if the kernel rejects a filter or a trigger. Set
	 * the filters first, as the direct lane records an event at once.
	 */
	if (set_filters(lanes, &selection))
		selection_free(&selection);
	add_selection(lanes, &selection, lanes_late_cause(lanes));
	if (lanes->nr_ring > nr_ring && lanes->options->context & ~RING_CONTEXT)
		warning("--context needs the direct lane, so some of a new module's events lack it");

	/*
	 * Do not add a trigger twice. An event that is selected only for its
	 * triggers has them already, unless the event is new.
	 */
	vec_for_each(event, &selection)
		if (!event->enabled && !event->is_direct &&
		    event->triggers.count &&
		    event_has_triggers(&lanes->ftrace->instance, event))
			event->triggers.count = 0;
	if (!err && lanes->trace->schema.classes.count > nr_classes)
		err = declare(context);
	if (!err)
		lanes_switch_on(lanes, &selection);

	strings_free(&recorded);
	selection_free(&selection);
	return err;
}

void lanes_free(struct lanes *lanes)
{
	free(lanes->direct.items);
	free(lanes->ring.items);
	strings_free(&lanes->ring_without_user_stacks);
	function_list_free(&lanes->graph_functions);
	ring_causes_free(&lanes->causes);
}
