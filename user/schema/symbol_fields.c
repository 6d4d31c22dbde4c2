// SPDX-License-Identifier: GPL-2.0-only
#include "schema/symbol_fields.h"

/* The class takes ownership of @name. */
static void add_empty_string(struct event_class *class, char *name)
{
	const struct field field = {
		.name = name,
		.form = FIELD_STRING,
		.op = { RINGTAP_OP_BLANK, RECORD_HEAD_SIZE },
		.width = 1,
		.is_added = true,
	};

	vec_push(&class->fields, field);
}

/*
 * Appends one string field for each address field, in the same order. A
 * trace_printk() event also gets a last field for the formatted message.
 */
void symbol_fields_add(struct event_class *class)
{
	size_t count = class->fields.count, i;

	for (i = 0; i < count; i++)
		if (class->fields.items[i].is_address)
			add_empty_string(
				class,
				xasprintf("%s_symbol",
					  field_ctf_name(
						  &class->fields.items[i])));
	if (class->plan->tags & TAG_MESSAGE)
		add_empty_string(class, xstrdup("text"));
}
