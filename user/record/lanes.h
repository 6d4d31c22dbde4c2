/* SPDX-License-Identifier: GPL-2.0-only */
/* Picks the cheapest lane for each selected event, and turns the event on. */
#ifndef RINGTAP_RECORD_LANES_H
#define RINGTAP_RECORD_LANES_H

#include "ftrace/select.h"
#include "record/lanes_state.h"

int lanes_assign(struct lanes *lanes);
int lanes_assign_new(struct lanes *lanes, int (*declare)(void *context),
		     void *context);
void lanes_free(struct lanes *lanes);

/* The steps of the above, for record/lane_change.c. */
const char *lanes_late_cause(const struct lanes *lanes);
int lanes_add_event(struct lanes *lanes, const struct selected_event *event,
		    u32 flags, struct ring_cause *why);
void lanes_skip_event(struct selected_event *event, int err);
void lanes_count_on_ring(struct lanes *lanes, const char *system,
			 const char *name, struct ring_cause why);
int lanes_switch_on(struct lanes *lanes, struct selection *selection);

#endif /* RINGTAP_RECORD_LANES_H */
