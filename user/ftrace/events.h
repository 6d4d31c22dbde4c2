/* SPDX-License-Identifier: GPL-2.0-only */
/* Enables events in an instance, and sets their filters and triggers. */
#ifndef RINGTAP_FTRACE_EVENTS_H
#define RINGTAP_FTRACE_EVENTS_H

#include "ftrace/instance.h"
#include "ftrace/select.h"

int events_set_filters(const struct instance *instance,
		       const struct event_requests *requests,
		       const struct selection *selection);
int events_set_triggers(const struct instance *instance,
			const struct event_requests *requests,
			const struct selection *selection);
int event_enable(const struct instance *instance,
		 const struct selected_event *event);
bool event_has_triggers(const struct instance *instance,
			const struct selected_event *event);
bool event_has_filter(const struct instance *instance,
		      const struct selected_event *event);
const char *stack_trigger_condition(const char *trigger);
int event_set_stack_condition(const struct instance *instance,
			      const struct selected_event *event,
			      const char *condition);
u32 stacks_for_all(const struct instance *instance,
		   const struct ftrace_config *config);
const char *why_ring_for_all(const struct instance *instance,
			     const struct ftrace_config *config);

#endif /* RINGTAP_FTRACE_EVENTS_H */
