/* SPDX-License-Identifier: GPL-2.0-only */
/* Matches the user's patterns against the kernel's events. */
#ifndef RINGTAP_FTRACE_SELECT_H
#define RINGTAP_FTRACE_SELECT_H

#include "ftrace/config.h"

/**
 * struct selected_event - an event that some request names
 * @system: as in tracefs
 * @name: as in tracefs
 * @enabled: to be recorded, and not only to fire triggers
 * @may_appear: a trigger, or someone else, may enable it
 * @filtered_by: the last request with a filter for it, or NULL
 * @triggers: these point to the texts in its requests; none is there twice
 */
struct selected_event {
	char *system;
	char *name;
	bool enabled;
	bool may_appear;
	const struct event_request *filtered_by;
	VEC(const char *) triggers;
};

struct selection {
	struct selected_event *items;
	size_t count;
};

/* A catalog is a list of "system:event". */
int check_requests(const struct event_requests *requests,
		   const struct strings *catalog);
void select_events(const struct ftrace_config *config,
		   const struct strings *catalog, struct selection *selection);
void selection_check_exclusions(const struct ftrace_config *config,
				const struct strings *catalog,
				const struct selection *selection);
void selection_free(struct selection *selection);

#endif /* RINGTAP_FTRACE_SELECT_H */
