// SPDX-License-Identifier: GPL-2.0-only
#include <stdint.h>

#include "schema/expression.h"
#include "schema/labels.h"

/*
 * Gets the range of values that can have a label. For a signed field, the
 * limits are sign-extended. The range excludes any number whose absolute value
 * is above INT64_MAX, because Trace Compass rejects a trace that has such a
 * label.
 */
void labels_range(const struct field *field, u64 *lowest, u64 *highest)
{
	*highest = ~0ull >> (64 - 8 * field->width + field->is_signed);
	*lowest = field->is_signed ? ~*highest : 0;
	*highest = min_u64(*highest, INT64_MAX);
	*lowest += *lowest == (u64)INT64_MIN;
}

/*
 * Inserts a label in sorted order. If two entries have the same value, the
 * first is kept, because the kernel prints the first.
 */
static void add_label(struct field *field, u64 value, const char *name,
		      size_t length)
{
	struct label label = { .value = value };
	size_t at, count = field->labels.count;
	struct label *labels = field->labels.items;
	u64 lowest, highest;

	labels_range(field, &lowest, &highest);
	if (value - lowest > highest - lowest)
		return;
	for (at = count; at && labels[at - 1].value - lowest > value - lowest;)
		at--;
	if (at && labels[at - 1].value == value)
		return;

	label.name = xstrndup(name, length);
	vec_push(&field->labels, label);
	labels = field->labels.items;
	memmove(labels + at + 1, labels + at, (count - at) * sizeof(label));
	labels[at] = label;
}

/*
 * Parses one table entry, { VALUE, "NAME" }. Some kernels leave the name of an
 * enum constant as the VALUE. Such an entry is skipped.
 */
static void parse_entry(struct field *field, const char *text)
{
	const char *end;
	u64 value;

	text += strspn(text, " ");
	text = *text == '{' ? expression_evaluate(text + 1, &value) : NULL;
	if (!text || *text != ',')
		return;
	text += 1 + strspn(text + 1, " ");
	if (*text != '"')
		return;
	end = skip_literal(text);
	if (end - text > 2 && end[strspn(end, " ")] == '}')
		add_label(field, value, text + 1, end - text - 2);
}

/*
 * Returns true if the expression is just REC->name. A table for some bits of
 * the field, or for a value computed from it, does not name the field's values.
 */
static bool is_whole_field(const char *text, const char *end, const char *name)
{
	text += strspn(text, "( ");
	if (!starts_with(text, "REC->"))
		return false;
	text += strlen("REC->");
	if (!starts_with(text, name))
		return false;
	text += strlen(name);
	return text + strspn(text, ") ") == end;
}

/*
 * Adds the labels from the first __print_symbolic() table for @field. @field
 * must be an integer, and its name must be set.
 */
void labels_find(struct field *field, const struct print_format *format)
{
	const struct print_argument *argument;

	vec_for_each(argument, &format->arguments) {
		const char *call = strstr(argument->expression,
					  "__print_symbolic");
		const char *at = call ? strchr(call, '(') : NULL;

		if (!at || field->labels.count ||
		    !is_whole_field(at + 1, skip_argument(at + 1), field->name))
			continue;
		for (at = skip_argument(at + 1); *at == ',';
		     at = skip_argument(at + 1))
			parse_entry(field, at + 1);
	}
}
