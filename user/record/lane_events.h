/* SPDX-License-Identifier: GPL-2.0-only */
/* Loads the class of one event, and adds it to a lane. */
#ifndef RINGTAP_RECORD_LANE_EVENTS_H
#define RINGTAP_RECORD_LANE_EVENTS_H

#include "record/lanes_state.h"

int lane_add_event(struct lanes *lanes, const char *system, const char *name,
		   u32 flags, struct ring_cause *why);
int lane_ask_direct(struct lanes *lanes, const char *system, const char *name);
void lane_list_direct(const struct lanes *lanes, struct strings *entries);

#endif /* RINGTAP_RECORD_LANE_EVENTS_H */
