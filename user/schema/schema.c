// SPDX-License-Identifier: GPL-2.0-only
#include "schema/schema.h"

static struct event_class *find_same_format(const struct schema *schema,
					    const struct event_class *class)
{
	struct event_class **known;

	vec_for_each(known, &schema->classes)
		if (event_class_same_format(*known, class))
			return *known;
	return NULL;
}

/**
 * schema_add() - give a class its place in a trace
 * @schema: the trace's classes
 * @class: taken over
 *
 * The id is ftrace's own, unless the trace has used that already: the kernel
 * hands out again the ids of events that are gone. A module that comes back
 * gets its earlier classes.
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
	*schema = (struct schema){};
}
