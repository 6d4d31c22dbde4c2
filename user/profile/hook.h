/* SPDX-License-Identifier: GPL-2.0-only */
/* A hook is the argument of -H: two events, the time between which is measured. */
#ifndef RINGTAP_PROFILE_HOOK_H
#define RINGTAP_PROFILE_HOOK_H

#include "model/trace.h"

/**
 * struct hook_event - the start or the end of a hook
 * @system: the event's system, or NULL for any
 * @name: the event's name
 * @match: the field that must have the same value in both events
 */
struct hook_event {
	const char *system;
	const char *name;
	const char *match;
};

/**
 * struct hook - a pair of events
 * @text: the hook as the user wrote it
 * @words: a copy of @text, which holds the strings of the members below
 * @start: the first event
 * @end: the second event
 * @task_field: the field of @start that has the thread id, or NULL if the
 *              interval belongs to the running thread
 * @flags: the letters for the members below, or NULL
 * @is_pinned: both events happen on the same CPU
 * @is_global: the interval belongs to the CPU if @is_pinned, and otherwise to
 *             the whole system
 * @has_stack: a recording takes a stack with @start
 */
struct hook {
	char *text;
	char *words;
	struct hook_event start;
	struct hook_event end;
	const char *task_field;
	const char *flags;
	bool is_pinned;
	bool is_global;
	bool has_stack;
};

/* A zeroed struct is an empty list. */
struct hook_list {
	struct hook *items;
	size_t count;
};

int hook_list_add(struct hook_list *hooks, const char *text);
void hook_list_add_stored(struct hook_list *hooks, const struct trace *trace);
void print_stored_hooks(const struct trace *trace, struct buf *out);
void hook_list_store(const struct hook_list *hooks, struct trace *trace);
void hook_list_free(struct hook_list *hooks);

bool hook_event_matches(const struct hook_event *event,
			const struct event_class *class);
const struct event_class *hook_event_find(const struct hook_event *event,
					  const struct schema *schema);
const struct field *hook_field(const struct event_class *class,
			       const char *name);
char *hook_find_bad_field(const struct hook *hook, const struct schema *schema);
int hook_list_check(const struct hook_list *hooks, const struct schema *schema);

#endif /* RINGTAP_PROFILE_HOOK_H */
