// SPDX-License-Identifier: GPL-2.0-only
#include "schema/schema.h"
#include "schema/symbol_fields.h"

static struct event_class *find_same_format(const struct schema *schema,
					    const struct event_class *class)
{
	struct event_class **known;

	vec_for_each(known, &schema->classes)
		if (event_class_same_format(*known, class))
			return *known;
	return NULL;
}

/*
 * Returns the table in which plans look up a thread's group when they run in
 * user space. The first call creates the table.
 */
struct thread_groups *schema_groups(struct schema *schema)
{
	if (!schema->groups)
		schema->groups = thread_groups_new();
	return schema->groups;
}

static void apply_style(struct schema *schema, struct event_class *class)
{
	if (schema->style.rename)
		schema->style.rename(class);
	if (schema->style.symbols)
		symbol_fields_add(class);
	event_class_update_plan(class);
	class->plan->groups = schema_groups(schema);
}

/**
 * schema_add() - add a class to a trace, give it an id and apply the style
 * @schema: the trace's classes
 * @class: the schema takes ownership of it, and may free it
 *
 * The class keeps ftrace's id unless the trace already uses that id, which
 * happens because the kernel reuses the ids of removed events. In that case, an
 * earlier class with the same format is reused, as when a module is loaded
 * again. If there is none, the class gets the highest free id.
 *
 * Return: the class to use, or NULL if there are no ids left.
 */
struct event_class *schema_add(struct schema *schema, struct event_class *class)
{
	struct event_class *same;
	u32 id = class->type;

	if (!schema->by_id)
		schema->by_id = xzalloc(RINGTAP_EXTENDED_ID *
					sizeof(struct event_class *));

	if (id == RINGTAP_EXTENDED_ID || schema->by_id[id]) {
		same = find_same_format(schema, class);
		for (id = RINGTAP_EXTENDED_ID - 1; id && schema->by_id[id];)
			id--;
		if (same)
			same->type = class->type;
		if (same || !id) {
			event_class_free(class);
			return same;
		}
		event_class_set_id(class, id);
	}
	apply_style(schema, class);
	schema->tags |= class->plan->tags;
	schema->by_id[id] = class;
	vec_push(&schema->classes, class);
	return class;
}

void schema_free(struct schema *schema)
{
	struct event_class **class;

	vec_for_each(class, &schema->classes)
		event_class_free(*class);
	free(schema->classes.items);
	free(schema->by_id);
	thread_groups_free(schema->groups);
	*schema = (struct schema){};
}
