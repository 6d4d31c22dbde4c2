/* SPDX-License-Identifier: GPL-2.0-only */
/* Matches the user's patterns against the kernel's events. */
#ifndef RINGTAP_FTRACE_SELECT_H
#define RINGTAP_FTRACE_SELECT_H

#include "ftrace/config.h"

/**
 * struct selected_event - an event that the recording uses
 * @system: the event's system in tracefs
 * @name: the event's name in tracefs
 * @enabled: the event is recorded; otherwise it may only fire triggers
 * @is_named: the pattern of a request matches it, with or without -v
 * @may_appear: a trigger or another program may enable or disable the event
 * @has_user_stacks: a request before --user-stacks has selected it
 * @is_direct: it is on the direct lane, and so not enabled in ftrace
 * @filtered_by: the last matching request that has a filter, or NULL
 * @triggers: its triggers, without duplicates; the requests own the strings
 */
struct selected_event {
	char *system;
	char *name;
	bool enabled;
	bool is_named;
	bool may_appear;
	bool has_user_stacks;
	bool is_direct;
	const struct event_request *filtered_by;
	VEC(const char *) triggers;
};

struct selection {
	struct selected_event *items;
	size_t count;
};

/* @catalog lists the kernel's events, each as "system:event". */
bool request_matches_any(const struct event_request *request,
			 const struct strings *catalog);
int check_requests(const struct event_requests *requests,
		   const struct strings *catalog);
bool requests_await_events(const struct event_requests *requests,
			   const struct strings *catalog);
void select_event(const struct ftrace_config *config, const char *entry,
		  struct selected_event *event);
void select_events(const struct ftrace_config *config,
		   const struct strings *catalog, struct selection *selection);
void selection_check_exclusions(const struct ftrace_config *config,
				const struct strings *catalog,
				const struct selection *selection);
void selected_event_free(struct selected_event *event);
void selection_free(struct selection *selection);

#endif /* RINGTAP_FTRACE_SELECT_H */
