/* SPDX-License-Identifier: GPL-2.0-only */
/* Loads the class of one event, and adds it to a lane. */
#ifndef RINGTAP_RECORD_LANE_EVENTS_H
#define RINGTAP_RECORD_LANE_EVENTS_H

#include "record/lanes_state.h"

/* Returns whether the direct lane stands in for a stacktrace trigger of @event. */
static inline bool lane_fires_trigger(const struct lanes *lanes,
				      const struct lane_event *event)
{
	return event->flags & ~lanes->stacks_for_all &
	       RINGTAP_EVENT_KERNEL_STACK;
}

struct lane_event *lane_find(const struct lane_events *events,
			     const char *system, const char *name);
int lane_request_direct(const struct lanes *lanes,
			const struct event_class *class, u32 flags);
bool lane_has_direct(const struct lanes *lanes,
		     const struct event_class *class);
int lane_add_event(struct lanes *lanes, const char *system, const char *name,
		   u32 flags, struct ring_cause *why);
int lane_ask_direct(struct lanes *lanes, const char *system, const char *name);
void lane_list_direct(const struct lanes *lanes, struct strings *entries);

#endif /* RINGTAP_RECORD_LANE_EVENTS_H */
