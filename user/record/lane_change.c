// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>

#include "capture/changes.h"
#include "ftrace/events.h"
#include "record/lane_change.h"
#include "record/lane_events.h"
#include "record/lanes.h"
#include "util/log.h"

/* Returns the event's lane, or a negative errno. */
static int find_lane(struct lanes *lanes, const struct event_change *change,
		     struct ring_cause *why)
{
	const struct selected_event *event = &change->event;
	u32 user_stack = event->has_user_stacks ? RINGTAP_EVENT_USER_STACK : 0;
	int lane;

	if (change->was_direct && !event->may_appear)
		return lane_add_event(lanes, event->system, event->name,
				      RINGTAP_EVENT_ONLY_ASK | user_stack |
					      lanes->stacks_for_all,
				      why);
	why->text = lanes_late_cause(lanes);
	if (!why->text && change->had_triggers)
		why->text = "ftrace fires a trigger already";
	lane = lanes_add_event(lanes, event, RINGTAP_EVENT_ONLY_ASK, why);
	return lane == -EEXIST ? RINGTAP_LANE_RING : lane;
}

static void place(struct lanes *lanes, struct event_change *change,
		  struct ring_causes *news)
{
	struct selected_event *event = &change->event;
	struct ring_cause why = {};
	char *entry;
	int lane;

	/*
	 * ftrace may record an event that is off while its last trigger is
	 * removed. It also clears the ring when the module of such an event is
	 * unloaded, unless the ring lane has the event.
	 */
	if (!event->enabled && change_has_triggers(change) &&
	    !change->was_direct)
		event->may_appear = true;
	if (!event->may_appear && (!event->enabled || change->was_on))
		return;

	lane = find_lane(lanes, change, &why);
	if (lane < 0)
		lanes_skip_event(event, lane);
	if (lane < 0 || !event->enabled || change->was_on)
		return;
	event->is_direct = lane == RINGTAP_LANE_DIRECT;
	/* The lane stands in for the only trigger of a new event. */
	if (event->is_direct && !change->was_direct)
		event->triggers.count = 0;
	if (event->is_direct)
		return;

	entry = xasprintf("%s:%s", event->system, event->name);
	if (!ring_causes_have(&lanes->causes, entry))
		lanes_count_on_ring(lanes, event->system, event->name, why);
	ring_causes_add(news, why, entry);
}

/*
 * Loads the classes of the new events and chooses their lanes, but records none of
 * them yet. Returns whether the plan gives the ring anything to record.
 */
bool lanes_place_plan(struct lanes *lanes, struct lane_plan *plan)
{
	bool uses_ring = plan->awaits_events;
	struct ring_causes news = {};
	struct event_change *change;

	vec_for_each(change, plan) {
		place(lanes, change, &news);
		uses_ring |= change_has_triggers(change) ||
			     change->event.may_appear;
	}
	if (lanes->capture->is_module)
		ring_causes_print(&news);
	if (news.count && lanes->options->context & ~RING_CONTEXT)
		warning("--context needs the direct lane, so some of the new events lack it");
	uses_ring |= news.count;
	ring_causes_free(&news);
	return uses_ring;
}

static struct lane_event *direct_of(const struct lanes *lanes,
				    const struct event_change *change)
{
	return lane_find(&lanes->direct, change->event.system,
			 change->event.name);
}

static int end_lanes_trigger(struct lanes *lanes,
			     const struct event_change *change)
{
	const struct instance *instance = &lanes->ftrace->instance;
	const struct selected_event *event = &change->event;
	struct lane_event *direct = direct_of(lanes, change);

	if (change->handed_over) {
		if (event_add_trigger(instance, event, change->handed_over))
			return -1;
		note("ftrace takes over the stacks of %s:%s, so its events of this moment may have two",
		     event->system, event->name);
	}
	direct->flags &= ~(RINGTAP_EVENT_KERNEL_STACK |
			   RINGTAP_EVENT_FILTER_STACK);
	capture_change_event(lanes->capture, direct->class, direct->flags);
	event_set_filter(instance, event, NO_FILTER);
	return 0;
}

/* Returns 0 or a negative errno. */
static int switch_direct(struct lanes *lanes, const struct event_change *change)
{
	const struct selected_event *event = &change->event;
	struct lane_event *direct = direct_of(lanes, change);
	int err = 0;

	if (!(direct->flags & RINGTAP_EVENT_FILTER_STACK))
		direct->flags = event_has_filter(&lanes->ftrace->instance,
						 event) ?
					direct->flags | RINGTAP_EVENT_FILTER :
					direct->flags & ~RINGTAP_EVENT_FILTER;
	if (!change->was_on)
		err = lane_request_direct(lanes, direct->class, direct->flags);
	/* The request also prepares the ring lane for the event's triggers. */
	if (!err && (change_has_triggers(change) || !event->enabled ||
		     (change->was_on && event->filtered_by)))
		err = capture_change_event(lanes->capture, direct->class,
					   direct->flags);
	if (!err && !event->enabled)
		err = capture_remove_event(lanes->capture, direct->class);
	return err > 0 ? -EOPNOTSUPP : err;
}

/* Does all but enable the event in ftrace, and add its triggers. */
static int change_event(struct lanes *lanes, const struct event_change *change)
{
	const struct instance *instance = &lanes->ftrace->instance;
	const struct selected_event *event = &change->event;
	int err = 0;

	if (change->ends_lanes_trigger && end_lanes_trigger(lanes, change))
		return -1;
	/* The trial has warned of a filter that suits only some events. */
	if (event->filtered_by &&
	    event_set_filter(instance, event, event->filtered_by->filter))
		event_set_filter(instance, event, NO_FILTER);

	if (event->is_direct)
		err = switch_direct(lanes, change);
	else if (change->was_on && !event->enabled)
		err = event_switch(instance, event, false);
	return err ? fail_with(err, "cannot change %s:%s", event->system,
			       event->name) :
		     0;
}

static int remove_trigger(const struct lanes *lanes,
			  const struct lane_plan *plan, const char *trigger)
{
	const struct event_change *change;
	const char **removed;
	int err = 0;

	vec_for_each(change, plan)
		vec_for_each(removed, &change->removed)
			if (*removed == trigger)
				err |= event_remove_trigger(
					&lanes->ftrace->instance,
					&change->event, trigger);
	return err;
}

/* The newest goes first, because a hist trigger may use an older one's variables. */
static int remove_triggers(const struct lanes *lanes,
			   const struct lane_plan *plan)
{
	const struct event_requests *requests =
		&lanes->options->ftrace.requests;
	size_t i, j;
	int err = 0;

	for (i = requests->count; i--;) {
		const struct strings *triggers = &requests->items[i].triggers;

		for (j = triggers->count; j--;)
			err |= remove_trigger(lanes, plan, triggers->items[j]);
	}
	return err;
}

/* Returns @change as ftrace sees it. The result shares its memory. */
static struct selected_event for_ftrace(const struct event_change *change)
{
	struct selected_event event = change->event;

	event.enabled &= !event.is_direct && !change->was_on;
	event.has_user_stacks &= !event.is_direct;
	event.is_direct = false;
	return event;
}

static int follow_ring(struct lanes *lanes, bool follows)
{
	int err;

	if (follows == lanes->follows_ring)
		return 0;
	err = capture_follow_ring(lanes->capture, follows);
	if (err)
		return fail_with(err, "the module cannot obey the trigger");
	lanes->follows_ring = follows;
	if (follows)
		note("the direct lane is slower while it obeys a traceon or traceoff trigger");
	return 0;
}

/*
 * The recording's options must have the new requests, and the output must know
 * the new classes. A failure does not stop the other changes.
 */
int lanes_apply_plan(struct lanes *lanes, const struct lane_plan *plan)
{
	const struct event_change *change;
	struct selection selection = {};
	int err = plan->follows_ring ? follow_ring(lanes, true) : 0;

	err |= remove_triggers(lanes, plan);
	vec_for_each(change, plan) {
		err |= change_event(lanes, change);
		vec_push(&selection, for_ftrace(change));
	}
	err |= lanes_switch_on(lanes, &selection);
	free(selection.items);
	/* What a trigger has turned off stays off, even without the trigger. */
	if (instance_is_on(&lanes->ftrace->instance))
		err |= follow_ring(lanes, plan->follows_ring);
	return err;
}
