// SPDX-License-Identifier: GPL-2.0-only
#include "profile/rules.h"
#include "util/log.h"

static const char *const interrupt_hooks[] = {
	"irq:irq_handler_entry,irq/irq:irq_handler_exit,irq",
	"irq:softirq_entry,vec/irq:softirq_exit,vec",
	"irq:softirq_raise,vec/irq:softirq_entry,vec",
};

#define SYSCALL_HOOK "raw_syscalls:sys_enter,id/raw_syscalls:sys_exit,id"

static const struct known_event {
	const char *system;
	const char *name;
	enum event_role role;
	enum row_kind kind;
} known_events[] = {
	{ "sched", "sched_switch", ROLE_SWITCH, ROW_STATE },
	{ "sched", "sched_wakeup", ROLE_WAKEUP, ROW_WAKEUP },
	{ "sched", "sched_process_exec", ROLE_EXEC, ROW_NUMBER },
	{ "ftrace", "funcgraph_entry", ROLE_GRAPH, ROW_FUNCTION },
	{ "ftrace", "fgraph_retaddr_entry", ROLE_GRAPH, ROW_FUNCTION },
	{ "ftrace", "funcgraph_exit", ROLE_GRAPH, ROW_FUNCTION },
	{ "ftrace", "kernel_stack", ROLE_STACK, ROW_NUMBER },
	{ "ftrace", "function", ROLE_COUNT, ROW_FUNCTION },
	{ "irq", "irq_handler_entry", ROLE_COUNT, ROW_NUMBER },
	{ "irq", "irq_handler_exit", ROLE_COUNT, ROW_NUMBER },
	{ "irq", "softirq_raise", ROLE_COUNT, ROW_SOFTIRQ },
	{ "irq", "softirq_entry", ROLE_COUNT, ROW_SOFTIRQ },
	{ "irq", "softirq_exit", ROLE_COUNT, ROW_SOFTIRQ },
	{ "raw_syscalls", "sys_enter", ROLE_COUNT, ROW_SYSCALL },
	{ "raw_syscalls", "sys_exit", ROLE_COUNT, ROW_SYSCALL },
};

/**
 * struct rules - the rules for one trace
 * @schema: the trace's classes
 * @stored: the hooks in the trace
 * @standard: the hooks that every profile has
 * @usable: the hooks that fit the trace, the user's before the standard ones
 * @nr_user_hooks: the number of the user's hooks in @usable
 * @by_id: the rule for each class id that has been looked up
 */
struct rules {
	const struct schema *schema;
	struct hook_list stored;
	struct hook_list standard;
	VEC(const struct hook *) usable;
	size_t nr_user_hooks;
	struct rule *by_id[RINGTAP_EXTENDED_ID];
};

/* Returns why @hook cannot be used, which the caller frees, or NULL. */
static char *why_unusable(const struct rules *rules, const struct hook *hook)
{
	const struct hook_event *missing =
		hook_event_find(&hook->start, rules->schema) ? &hook->end :
							       &hook->start;

	if (!hook_event_find(missing, rules->schema))
		return xasprintf("the trace has no event %s", missing->name);
	return hook_find_bad_field(hook, rules->schema);
}

static bool are_same_event(const struct rules *rules,
			   const struct hook_event *a,
			   const struct hook_event *b)
{
	return hook_event_find(a, rules->schema) ==
		       hook_event_find(b, rules->schema) &&
	       streq(a->match, b->match);
}

static bool is_repeated(const struct rules *rules, const struct hook *hook)
{
	const struct hook **earlier;

	vec_for_each(earlier, &rules->usable)
		if (are_same_event(rules, &(*earlier)->start, &hook->start) &&
		    are_same_event(rules, &(*earlier)->end, &hook->end))
			return true;
	return false;
}

static void use_hooks(struct rules *rules, const struct hook_list *hooks)
{
	const struct hook *hook;

	vec_for_each(hook, hooks) {
		char *reason __autofree = why_unusable(rules, hook);

		if (!reason && !is_repeated(rules, hook))
			vec_push(&rules->usable, hook);
		else if (reason && hooks != &rules->standard)
			warning("the hook '%s' is left out: %s", hook->text,
				reason);
	}
}

/* The arguments must outlive the result. */
struct rules *rules_open(const struct trace *trace,
			 const struct hook_list *given,
			 bool has_global_interrupts)
{
	struct rules *rules = xzalloc(sizeof(*rules));
	size_t i;

	rules->schema = &trace->schema;
	hook_list_add_stored(&rules->stored, trace);
	hook_list_add(&rules->standard, SYSCALL_HOOK);
	for (i = 0; i < ARRAY_SIZE(interrupt_hooks); i++) {
		char *text __autofree = xasprintf("%s,p%s", interrupt_hooks[i],
						  has_global_interrupts ? "g" :
									  "");

		hook_list_add(&rules->standard, text);
	}

	use_hooks(rules, given);
	use_hooks(rules, &rules->stored);
	rules->nr_user_hooks = rules->usable.count;
	use_hooks(rules, &rules->standard);
	return rules;
}

static void add_use(struct hook_uses *uses, const struct event_class *class,
		    const struct hook_event *event, struct hook_use use)
{
	use.match = hook_field(class, event->match);
	if (use.match && hook_event_matches(event, class))
		vec_push(uses, use);
}

/* Applies a range of &rules.usable. Returns true if one of them is for @class. */
static bool apply_hooks(const struct rules *rules, size_t first, size_t end,
			const struct event_class *class, struct rule *rule)
{
	size_t i;

	for (i = first; i < end; i++) {
		const struct hook *hook = rules->usable.items[i];
		struct hook_use use = { hook, FIRST_HOOK_SOURCE + i };

		add_use(&rule->ends, class, &hook->end, use);
		use.task = hook_field(class, hook->task_field);
		add_use(&rule->starts, class, &hook->start, use);
	}
	if (rule->starts.count || rule->ends.count)
		rule->role = ROLE_HOOK;
	return rule->role == ROLE_HOOK;
}

static const struct field *find_first_field(const struct event_class *class)
{
	const struct field *field;

	vec_for_each(field, &class->fields)
		if (!field->is_added && !starts_with(field->name, "common_"))
			return field;
	return NULL;
}

static const struct known_event *find_known(const struct rules *rules,
					    const struct event_class *class)
{
	const struct hook_event next_switch = { "sched", "sched_switch" };
	const struct known_event *known = known_events;

	while (!event_class_is(class, known->system, known->name))
		if (++known == known_events + ARRAY_SIZE(known_events))
			return NULL;
	/* Without switches, wake-ups can only be counted. */
	if (known->role == ROLE_WAKEUP &&
	    !hook_event_find(&next_switch, rules->schema))
		return NULL;
	return known;
}

/* As in trace-cmd, a hook of the user's replaces the usual meaning of its events. */
static struct rule *make_rule(const struct rules *rules,
			      const struct event_class *class)
{
	const struct known_event *known = find_known(rules, class);
	struct rule *rule = xzalloc(sizeof(*rule));

	rule->kind = ROW_NUMBER;
	rule->first_field = find_first_field(class);
	if (apply_hooks(rules, 0, rules->nr_user_hooks, class, rule) || !known)
		return rule;
	rule->role = known->role;
	rule->kind = known->kind;
	apply_hooks(rules, rules->nr_user_hooks, rules->usable.count, class,
		    rule);
	return rule;
}

const struct rule *rules_find(struct rules *rules,
			      const struct event_class *class)
{
	struct rule **rule = &rules->by_id[class->plan->id];

	if (unlikely(!*rule))
		*rule = make_rule(rules, class);
	return *rule;
}

void rules_close(struct rules *rules)
{
	size_t id;

	for (id = 0; id < ARRAY_SIZE(rules->by_id); id++) {
		if (!rules->by_id[id])
			continue;
		free(rules->by_id[id]->starts.items);
		free(rules->by_id[id]->ends.items);
		free(rules->by_id[id]);
	}
	free(rules->usable.items);
	hook_list_free(&rules->stored);
	hook_list_free(&rules->standard);
	free(rules);
}
