/* SPDX-License-Identifier: GPL-2.0-only */
/* Decides what the events of each class mean to a profile. */
#ifndef RINGTAP_PROFILE_RULES_H
#define RINGTAP_PROFILE_RULES_H

#include "profile/hook.h"
#include "profile/rows.h"

/* The &row_source.index of the rows that are not from a hook. */
enum {
	SOURCE_COUNT,
	SOURCE_SWITCH,
	SOURCE_WAKEUP,
	SOURCE_GRAPH,
	FIRST_HOOK_SOURCE,
};

enum event_role {
	/* The event is counted by the value of its first field. */
	ROLE_COUNT,
	ROLE_HOOK,
	ROLE_SWITCH,
	ROLE_WAKEUP,
	ROLE_EXEC,
	ROLE_GRAPH,
	ROLE_STACK,
};

/**
 * struct hook_use - the start or the end of a hook, in one class
 * @hook: the hook
 * @source: its &row_source.index
 * @match: the field for &hook_event.match
 * @task: for a start, the field for &hook.task_field, or NULL
 */
struct hook_use {
	const struct hook *hook;
	u32 source;
	const struct field *match;
	const struct field *task;
};

struct hook_uses {
	struct hook_use *items;
	size_t count;
};

/**
 * struct rule - how a profile treats the events of one class
 * @role: what the events are
 * @kind: the kind of their rows
 * @first_field: for ROLE_COUNT, the field that is counted, or NULL
 * @starts: for ROLE_HOOK, the intervals that the events start
 * @ends: for ROLE_HOOK, the intervals that the events end
 */
struct rule {
	enum event_role role;
	enum row_kind kind;
	const struct field *first_field;
	struct hook_uses starts;
	struct hook_uses ends;
};

struct rules;

struct rules *rules_open(const struct trace *trace,
			 const struct hook_list *given,
			 bool has_global_interrupts);
const struct rule *rules_find(struct rules *rules,
			      const struct event_class *class);
void rules_close(struct rules *rules);

#endif /* RINGTAP_PROFILE_RULES_H */
