// SPDX-License-Identifier: GPL-2.0-only
#include <stdio.h>

#include "format/ctf/declared_events.h"
#include "format/ctf/statedump.h"
#include "format/ctf/style.h"
#include "schema/context.h"
#include "schema/labels.h"

#define NO_LABEL "(other)"
/*
 * Trace Compass shows only an enumeration's label, and not its value. So
 * unnamed values from 0 to below this limit get a label that contains the
 * number.
 */
#define NR_NUMBERED 64

/*
 * TSDL puts an underscore before each name, so that it cannot be a keyword, and
 * readers strip that underscore. Readers reject the trace, or abort, if two
 * names are equal or differ only by one leading underscore.
 */
static bool is_usable(const struct strings *taken, const char *name)
{
	char *longer __autofree = xasprintf("_%s", name);

	return !strings_have(taken, name) && !strings_have(taken, longer) &&
	       !(*name == '_' && strings_have(taken, name + 1)) &&
	       !streq(name, "Bool") && !streq(name, "Complex") &&
	       !streq(name, "Imaginary");
}

/* Returns a unique field name, which @taken owns. */
static const char *reserve_name(struct strings *taken, const char *suffix,
				const char *wanted)
{
	char *base __autofree = xasprintf("%s%s%s", *suffix ? "_" : "", wanted,
					  suffix);
	unsigned int copy = 1;
	char *name;

	make_identifier(base);
	for (name = xstrdup(base); !is_usable(taken, name);
	     name = xasprintf("%s_%u", base, ++copy))
		free(name);
	vec_push(taken, name);
	return name;
}

static void add_range(struct ctf_member *member, const char *label, s64 first,
		      s64 last)
{
	vec_push(&member->ranges,
		 (struct ctf_range){ xstrdup(label), first, last });
}

static void add_unnamed(struct ctf_member *member, const struct field *field,
			s64 first, s64 last)
{
	char label[32];

	if (field->only_label) {
		add_range(member, field->only_label, first, last);
		return;
	}
	if (first < 0) {
		add_range(member, NO_LABEL, first, last < 0 ? last : -1);
		first = 0;
	}
	for (; first <= last && first < NR_NUMBERED; first++) {
		snprintf(label, sizeof(label), NO_LABEL " %d", (int)first);
		add_range(member, label, first, first);
	}
	if (first <= last)
		add_range(member, NO_LABEL, first, last);
}

/*
 * Every value gets a label, because babeltrace 1.5 warns about each value that
 * has none.
 */
static void add_labels(struct ctf_member *member, const struct field *field)
{
	const struct label *label;
	u64 next, highest;

	labels_range(field, &next, &highest);
	vec_for_each(label, &field->labels) {
		s64 value = (s64)label->value;

		if (label->value != next)
			add_unnamed(member, field, (s64)next, value - 1);
		add_range(member, label->name, value, value);
		next = label->value + 1;
	}
	if (next - 1 != highest)
		add_unnamed(member, field, (s64)next, (s64)highest);
}

static void add_field(struct ctf_structure *payload, const struct field *field,
		      const char *name, struct strings *taken)
{
	struct ctf_member member = {
		.name = name,
		.bits = field->width * 8,
		.form = field->form,
		.order = field->width == 1 ? ORDER_OF_TRACE : field->order,
		.is_signed = field->is_signed,
		.is_text = field->is_characters,
	};

	member.is_hex = field->only_label ||
			(field->is_hex &&
			 (!field->is_signed || member.order != ORDER_OF_TRACE));
	if (field->form == FIELD_ARRAY)
		member.count = field->op.size / field->width;
	if (field->form == FIELD_SEQUENCE) {
		member.length = reserve_name(taken, "_length",
					     field_ctf_name(field));
		vec_push(payload, (struct ctf_member){ member.length, 32 });
	}
	if (field->form != FIELD_STRING &&
	    (field->labels.count || field->only_label))
		add_labels(&member, field);
	vec_push(payload, member);
}

/* @taken receives the names of the members, and owns them. */
static struct ctf_structure declare_payload(const struct event_class *class,
					    struct strings *taken)
{
	const struct field *fields = class->fields.items;
	struct ctf_structure payload = {};
	size_t i;

	/*
	 * Reserve the kernel's field names first, so that a generated length
	 * field cannot take one.
	 */
	for (i = 0; i < class->fields.count; i++)
		reserve_name(taken, "", field_ctf_name(&fields[i]));
	for (i = 0; i < class->fields.count; i++)
		add_field(&payload, &fields[i], taken->items[i], taken);
	return payload;
}

static struct ctf_structure declare_context(u32 items, bool is_lttng)
{
	const struct ctf_member comm = {
		is_lttng ? "procname" : context_names[RINGTAP_CONTEXT_COMM], 8,
		.form = FIELD_ARRAY, .is_text = true, .count = RINGTAP_COMM_SIZE
	};
	struct ctf_structure context = {};
	size_t i;

	for (i = 0; i < RINGTAP_NR_CONTEXT_ITEMS; i++) {
		const struct ctf_member number = {
			context_names[i], 8 * ringtap_context_item_size(i)
		};

		if (items & 1u << i)
			vec_push(&context,
				 i == RINGTAP_CONTEXT_COMM ? comm : number);
	}
	return context;
}

static void free_structure(struct ctf_structure *structure)
{
	struct ctf_member *member;
	struct ctf_range *range;

	vec_for_each(member, structure) {
		vec_for_each(range, &member->ranges)
			free(range->label);
		free(member->ranges.items);
	}
	free(structure->items);
}

/* Calls @print for each event class. A class that is added later comes last. */
void declare_events(struct buf *out, const struct trace *trace,
		    void (*print)(struct buf *out,
				  const struct ctf_event *event))
{
	const struct schema *schema = &trace->schema;
	bool is_lttng = has_lttng_names(&schema->style);
	struct event_class **each;
	size_t i;

	for (i = 0; statedump_is_wanted(trace) && i < NR_STATE_EVENTS; i++)
		print(out, &statedump_events[i]);
	vec_for_each(each, &schema->classes) {
		const struct event_class *class = *each;
		char *name __autofree = ctf_event_name(schema, class);
		char *origin __autofree = xasprintf("ftrace:%s/%s",
						    class->system, class->name);
		struct strings taken = {};
		struct ctf_event event = {
			.name = name,
			.id = class->plan->id,
			.payload = declare_payload(class, &taken),
			.context = declare_context(class->context, is_lttng),
			.origin = is_lttng ? origin : NULL,
		};

		print(out, &event);
		free_structure(&event.payload);
		free_structure(&event.context);
		strings_free(&taken);
	}
}
