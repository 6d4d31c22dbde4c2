/* SPDX-License-Identifier: GPL-2.0-only */
/* Enables events in an instance, and sets their filters and triggers. */
#ifndef RINGTAP_FTRACE_EVENTS_H
#define RINGTAP_FTRACE_EVENTS_H

#include "ftrace/instance.h"
#include "ftrace/select.h"

/* To ftrace, this filter means that there is none. */
#define NO_FILTER "0"

int events_set_filters(const struct instance *instance,
		       const struct event_requests *requests,
		       const struct selection *selection);
int events_set_triggers(const struct instance *instance,
			const struct event_requests *requests,
			const struct selection *selection, bool is_trial);
int event_set_filter(const struct instance *instance,
		     const struct selected_event *event, const char *filter);
int event_add_trigger(const struct instance *instance,
		      const struct selected_event *event, const char *trigger);
int event_remove_trigger(const struct instance *instance,
			 const struct selected_event *event,
			 const char *trigger);
int event_switch(const struct instance *instance,
		 const struct selected_event *event, bool on);
bool event_is_enabled(const struct instance *instance,
		      const struct selected_event *event);
void event_read_triggers(const struct instance *instance,
			 const struct selected_event *event,
			 struct strings *triggers);
char *event_read_filter(const struct instance *instance,
			const struct selected_event *event);
bool event_has_triggers(const struct instance *instance,
			const struct selected_event *event);
bool event_has_filter(const struct instance *instance,
		      const struct selected_event *event);
u32 stacks_for_all(const struct instance *instance,
		   const struct ftrace_config *config);
const char *why_ring_for_all(const struct instance *instance,
			     const struct ftrace_config *config);

#endif /* RINGTAP_FTRACE_EVENTS_H */
