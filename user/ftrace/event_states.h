/* SPDX-License-Identifier: GPL-2.0-only */
/* Reads what is set for each event of an instance. */
#ifndef RINGTAP_FTRACE_EVENT_STATES_H
#define RINGTAP_FTRACE_EVENT_STATES_H

#include "ftrace/instance.h"

/**
 * struct event_state - the settings of one event
 * @system: the name of its system
 * @name: its name
 * @is_enabled: it is recorded
 * @is_hooked: it is enabled, or a trigger has made the kernel call its probe
 * @filter: its filter, or NULL
 * @triggers: its triggers, one on each line, or NULL
 */
struct event_state {
	char *system;
	char *name;
	bool is_enabled;
	bool is_hooked;
	char *filter;
	char *triggers;
};

/* The events are in the kernel's order, so those of one system are together. */
struct event_states {
	struct event_state *items;
	size_t count;
};

int instance_list(const struct instance *instance, const char *folder,
		  unsigned char type, struct strings *names);
char *instance_read_trimmed(const struct instance *instance, const char *file);

int event_states_list(const struct instance *instance,
		      struct event_states *states);
void event_states_read(const struct instance *instance,
		       struct event_states *states);
void event_states_free(struct event_states *states);

#endif /* RINGTAP_FTRACE_EVENT_STATES_H */
