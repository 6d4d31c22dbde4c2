/* SPDX-License-Identifier: GPL-2.0-only */
/* Lists what a running recording records, as the kernel has it now. */
#ifndef RINGTAP_RECORD_LANE_LIST_H
#define RINGTAP_RECORD_LANE_LIST_H

#include "record/lanes_state.h"

enum event_place {
	/* The event is off. It has triggers, or a trigger can enable it. */
	PLACE_NONE,
	PLACE_RING,
	PLACE_DIRECT,
};

/**
 * struct recorded_event - an event of a running recording
 * @entry: "system:event"
 * @place: its lane
 * @filter: its filter, or NULL
 * @triggers: its triggers, in the form of the event's trigger file
 */
struct recorded_event {
	char *entry;
	enum event_place place;
	char *filter;
	struct strings triggers;
};

/**
 * struct recorded_events - what a recording records
 * @items: the events, sorted by &recorded_event.entry
 * @count: their number
 * @tracer: the tracer, or NULL
 * @tracer_place: the tracer's lane
 * @functions: the patterns of -l, if they are on the direct lane and so not in tracefs
 * @hidden_functions: the same for -n
 */
struct recorded_events {
	struct recorded_event *items;
	size_t count;
	char *tracer;
	enum event_place tracer_place;
	struct strings functions;
	struct strings hidden_functions;
};

void lanes_list(const struct lanes *lanes, struct recorded_events *events);
void recorded_events_free(struct recorded_events *events);

#endif /* RINGTAP_RECORD_LANE_LIST_H */
