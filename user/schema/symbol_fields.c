// SPDX-License-Identifier: GPL-2.0-only
#include "schema/symbol_fields.h"

/* Takes @name over. */
static void add_empty_string(struct event_class *class, char *name)
{
	const struct field blank = {
		.name = name,
		.form = FIELD_STRING,
		.op = { RINGTAP_OP_BLANK, RECORD_HEAD_SIZE },
		.width = 1,
		.is_added = true,
	};

	vec_push(&class->fields, blank);
}

/* One for each field of addresses, in their order; then one for the message. */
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
