// SPDX-License-Identifier: GPL-2.0-only
#include "capture/changes.h"
#include "ftrace/events.h"
#include "ftrace/tracefs.h"
#include "ftrace/trial.h"
#include "ftrace/triggers.h"
#include "record/lane_events.h"
#include "record/lane_plan.h"
#include "schema/pattern.h"
#include "util/log.h"

/**
 * struct planner - the state of lane_plan_make()
 * @lanes: the recording, whose options still have only the earlier requests
 * @config: the earlier requests, and then the new ones
 * @fresh: only the new ones; it shares their memory with @config
 * @trial: the filters and triggers that the kernel has to accept
 * @has_removed: the '!' triggers that remove something; not owned
 */
struct planner {
	const struct lanes *lanes;
	const struct ftrace_config *config;
	struct ftrace_config fresh;
	struct selection trial;
	VEC(const char *) has_removed;
};

static bool has_trigger(const struct selected_event *event, const char *trigger)
{
	const char **own;

	vec_for_each(own, &event->triggers)
		if (*own == trigger)
			return true;
	return false;
}

static bool has_new_filter(const struct planner *planner,
			   const struct selected_event *event)
{
	return event->filtered_by &&
	       event->filtered_by >= planner->fresh.requests.items;
}

/*
 * The trial needs each trigger of a changed event. It also needs the hist triggers
 * of the others, whose variables a new one may use.
 */
static void add_to_trial(struct planner *planner,
			 const struct selected_event *event, bool is_changed)
{
	struct selected_event copy = {};
	const char **trigger;

	if (has_new_filter(planner, event))
		copy.filtered_by = event->filtered_by;
	vec_for_each(trigger, &event->triggers)
		if (requests_have_triggers(&planner->fresh.requests) &&
		    **trigger != '!' &&
		    (is_changed || trigger_is_hist(*trigger)))
			vec_push(&copy.triggers, *trigger);
	if (!copy.filtered_by && !copy.triggers.count)
		return;
	copy.system = xstrdup(event->system);
	copy.name = xstrdup(event->name);
	vec_push(&planner->trial, copy);
}

/* Notes that the new @trigger finds one in @before, to remove or to repeat. */
static void match_trigger(struct planner *planner, const char *trigger,
			  const struct selected_event *before,
			  const struct selected_event *after)
{
	const char **old;

	vec_for_each(old, &before->triggers) {
		if (trigger_removes(trigger, *old))
			vec_push(&planner->has_removed, trigger);
		else if (streq(trigger, *old) && has_trigger(after, *old))
			warning("%s:%s has the trigger '%s' already; to start it anew, remove it first with -R '!%s'",
				after->system, after->name, trigger, trigger);
	}
}

static void match_triggers(struct planner *planner,
			   const struct selected_event *before,
			   const struct selected_event *after)
{
	const struct event_request *request;
	char **trigger;

	vec_for_each(request, &planner->fresh.requests)
		if (pattern_matches(request->pattern, after->system,
				    after->name))
			vec_for_each(trigger, &request->triggers)
				match_trigger(planner, *trigger, before, after);
}

/*
 * If @is_in_lane, the direct lane stands in for the stack trigger in @before. It
 * cannot do so for an event that is off, or that has a filter.
 */
static void compare_triggers(struct event_change *change,
			     const struct selected_event *before,
			     bool is_in_lane)
{
	struct selected_event *event = &change->event;
	const char **trigger;
	size_t nr_added = 0;

	vec_for_each(trigger, &before->triggers) {
		bool stays = has_trigger(event, *trigger);

		if (!is_in_lane || !stack_trigger_condition(*trigger)) {
			change->had_triggers = true;
			if (!stays)
				vec_push(&change->removed, *trigger);
		} else if (!stays || !event->enabled || event->filtered_by) {
			change->ends_lanes_trigger = true;
			change->handed_over = stays ? *trigger : NULL;
		}
	}
	vec_for_each(trigger, &event->triggers)
		if (!has_trigger(before, *trigger))
			event->triggers.items[nr_added++] = *trigger;
	event->triggers.count = nr_added;
}

/* Completes @change, whose event is as all the requests select it. */
static void compare(struct planner *planner, struct event_change *change,
		    const char *entry, bool is_named)
{
	const struct lanes *lanes = planner->lanes;
	struct selected_event *event = &change->event, before;
	const struct lane_event *direct = lane_find(&lanes->direct,
						    event->system, event->name);

	event->is_direct = direct && lane_has_direct(lanes, direct->class);
	change->was_direct = event->is_direct ||
			     (direct && !lane_find(&lanes->ring, event->system,
						   event->name));
	change->was_on = event->is_direct ||
			 event_is_enabled(&lanes->ftrace->instance, event);
	if (!is_named)
		event->enabled = change->was_on;
	/* An event that comes back also gets the filter that it had. */
	if ((!event->enabled && !event->may_appear) ||
	    (change->was_on && !has_new_filter(planner, event)))
		event->filtered_by = NULL;

	select_event(&lanes->options->ftrace, entry, &before);
	match_triggers(planner, &before, event);
	compare_triggers(change, &before,
			 event->is_direct && lane_fires_trigger(lanes, direct));
	selected_event_free(&before);
}

static void plan_event(struct planner *planner, const char *entry,
		       struct lane_plan *plan)
{
	struct event_change change = {};
	struct selected_event fresh;
	const char **trigger;
	bool is_changed;

	select_event(&planner->fresh, entry, &fresh);
	is_changed = fresh.may_appear || fresh.is_named;
	select_event(planner->config, entry, &change.event);
	vec_for_each(trigger, &change.event.triggers)
		plan->follows_ring |= trigger_switches_tracing(*trigger);
	add_to_trial(planner, &change.event, is_changed);
	if (is_changed) {
		compare(planner, &change, entry, fresh.is_named);
		vec_push(plan, change);
	} else {
		selected_event_free(&change.event);
	}
	selected_event_free(&fresh);
}

static int check_trigger(const struct planner *planner,
			 const struct event_request *request,
			 const char *trigger)
{
	const char **found;

	if (trigger_is_hist(trigger) && strstr(trigger, "common_timestamp"))
		return fail(
			"for the times in '%s', ftrace would change the clock and empty the buffer; use another instance, or start the recording with the trigger",
			trigger);
	if (trigger_continues_hist(trigger))
		return fail(
			"'%s' is no new trigger; write it to the event's trigger file, or remove the trigger and add it again",
			trigger);
	if (*trigger != '!')
		return 0;
	vec_for_each(found, &planner->has_removed)
		if (*found == trigger)
			return 0;
	return fail(
		"the recording has not set the trigger '%s' on '%s'; give a hist trigger exactly as it was added",
		trigger + 1, request->pattern);
}

static int check_triggers(const struct planner *planner,
			  const struct strings *catalog)
{
	const struct event_request *request;
	char **trigger;

	vec_for_each(request, &planner->fresh.requests)
		vec_for_each(trigger, &request->triggers)
			if (request_matches_any(request, catalog) &&
			    check_trigger(planner, request, *trigger))
				return -1;
	return 0;
}

/* In an instance that -B names, another program may have set a trigger. */
static int check_others_triggers(const struct lanes *lanes,
				 const struct event_change *change)
{
	const struct selected_event *event = &change->event;
	struct strings present = {};
	const char **trigger, *clash = NULL;
	char **line;

	if (event->triggers.count)
		event_read_triggers(&lanes->ftrace->instance, event, &present);
	vec_for_each(line, &present) {
		bool is_removed = false;

		vec_for_each(trigger, &change->removed)
			is_removed |= triggers_are_alike(*trigger, *line);
		vec_for_each(trigger, &event->triggers)
			if (!is_removed && triggers_are_alike(*trigger, *line))
				clash = *trigger;
	}
	strings_free(&present);
	return clash ? fail("%s:%s has a trigger like '%s' already; if the recording has set it, remove it first with -R '!%s'",
			    event->system, event->name, clash, clash) :
		       0;
}

/*
 * Only ftrace can obey enable_event and disable_event. No event can move there
 * while it is on, since the two lanes cannot agree on the last hit of one and the
 * first hit of the other.
 */
static int check_lane(const struct lanes *lanes,
		      const struct event_change *change)
{
	const struct selected_event *event = &change->event;

	if (event->may_appear && change->was_direct &&
	    lanes->options->context & ~RING_CONTEXT)
		return fail(
			"a trigger cannot switch %s:%s, as --context keeps it on the direct lane",
			event->system, event->name);
	if (event->may_appear && event->is_direct && event->enabled)
		return fail(
			"a trigger cannot switch %s:%s while it is on the direct lane; turn it off with -v -e, or start the recording with --lane ring",
			event->system, event->name);
	if (event->is_direct &&
	    (!event->enabled || event->filtered_by ||
	     change_has_triggers(change) || change->ends_lanes_trigger))
		return capture_check_changes(lanes->capture);
	return 0;
}

static int check_plan(const struct lanes *lanes, const struct lane_plan *plan)
{
	const struct event_change *change;

	vec_for_each(change, plan)
		if (check_lane(lanes, change) ||
		    check_others_triggers(lanes, change))
			return -1;
	if (!plan->follows_ring)
		return 0;
	/* The direct lane could not tell a full ring from one that is off. */
	if (instance_setting_is(&lanes->ftrace->instance, "options/overwrite",
				"0"))
		return fail(
			"traceon and traceoff cannot be added to a recording with -O nooverwrite and the direct lane; give them to `ringtap start`");
	return capture_check_changes(lanes->capture);
}

/**
 * lane_plan_make() - check new requests, and find what they change
 * @plan: the result. Call lane_plan_free() even after a failure.
 * @lanes: the recording, which this function does not change
 * @config: the recording's configuration, with the new requests after its own
 * @nr_earlier: the number of its own requests
 *
 * Return: 0, or -1 after a message that says why the requests are refused.
 */
int lane_plan_make(struct lane_plan *plan, const struct lanes *lanes,
		   const struct ftrace_config *config, size_t nr_earlier)
{
	struct planner planner = {
		lanes, config,
		.fresh.requests = { config->requests.items + nr_earlier,
				    config->requests.count - nr_earlier }
	};
	const struct event_requests *fresh = &planner.fresh.requests;
	struct strings catalog = {};
	int err = tracefs_list_events(&catalog);
	char **entry;

	*plan = (struct lane_plan){ .awaits_events = requests_await_events(
					    fresh, &catalog) };
	if (!err && !config->ignore_missing)
		err = check_requests(fresh, &catalog);
	if (!err)
		vec_for_each(entry, &catalog)
			plan_event(&planner, *entry, plan);
	plan->follows_ring &= lanes_have_direct_buffers(lanes);
	if (!err)
		err = check_triggers(&planner, &catalog) ?:
			      check_plan(lanes, plan)	 ?:
			      try_filters_and_triggers(&config->requests,
						       &planner.trial);

	free(planner.has_removed.items);
	selection_free(&planner.trial);
	strings_free(&catalog);
	return err;
}

void lane_plan_free(struct lane_plan *plan)
{
	struct event_change *change;

	vec_for_each(change, plan) {
		selected_event_free(&change->event);
		free(change->removed.items);
	}
	free(plan->items);
}
