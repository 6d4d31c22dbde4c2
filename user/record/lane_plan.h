/* SPDX-License-Identifier: GPL-2.0-only */
/* Works out what new requests mean for each event of a running recording. */
#ifndef RINGTAP_RECORD_LANE_PLAN_H
#define RINGTAP_RECORD_LANE_PLAN_H

#include "ftrace/select.h"
#include "record/lanes_state.h"

/**
 * struct event_change - what is to happen to one event
 * @event: the event. It has only the triggers that are to be added, and a filter
 *         only if that is to be written. &selected_event.is_direct says where it
 *         is now, and &selected_event.enabled whether it is to be recorded.
 * @was_on: it is being recorded
 * @was_direct: it is or has been on the direct lane, and never on the ring lane
 * @had_triggers: it has a trigger that ftrace fires, before the change
 * @removed: the triggers to remove from ftrace
 * @ends_lanes_trigger: the direct lane is to stop standing in for a stack trigger
 * @handed_over: that trigger, if it stays and ftrace is to fire it; or NULL
 */
struct event_change {
	struct selected_event event;
	bool was_on;
	bool was_direct;
	bool had_triggers;
	VEC(const char *) removed;
	bool ends_lanes_trigger;
	const char *handed_over;
};

/**
 * struct lane_plan - the changes to a recording's events
 * @items: the events that the new requests concern
 * @count: their number
 * @follows_ring: the direct lane has to obey traceon and traceoff triggers
 * @awaits_events: a new request matches no event yet
 */
struct lane_plan {
	struct event_change *items;
	size_t count;
	bool follows_ring;
	bool awaits_events;
};

/* Returns whether ftrace fires a trigger of the event, before or after @change. */
static inline bool change_has_triggers(const struct event_change *change)
{
	return change->had_triggers || change->event.triggers.count ||
	       change->handed_over;
}

int lane_plan_make(struct lane_plan *plan, const struct lanes *lanes,
		   const struct ftrace_config *config, size_t nr_earlier);
void lane_plan_free(struct lane_plan *plan);

#endif /* RINGTAP_RECORD_LANE_PLAN_H */
