// SPDX-License-Identifier: GPL-2.0-only
#include <stdint.h>

#include "schema/expression.h"
#include "schema/labels.h"

/*
 * The values that can have a label; those of a signed field have their sign
 * extended. Trace Compass refuses a trace with a number whose digits are above
 * INT64_MAX, whatever its sign.
 */
void labels_range(const struct field *field, u64 *lowest, u64 *highest)
{
	*highest = ~0ull >> (64 - 8 * field->width + field->is_signed);
	*lowest = field->is_signed ? ~*highest : 0;
	*highest = min_u64(*highest, INT64_MAX);
	*lowest += *lowest == (u64)INT64_MIN;
}

/* The kernel shows the first entry that has a value. */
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

/* An entry is { VALUE, "NAME" }. Some kernels leave a VALUE as an enum's name. */
static void take_entry(struct field *field, const char *text)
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

/* A table for a mere part of the field, or for a sum, does not name its values. */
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

/* @field is an integer, and has its name. */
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
			take_entry(field, at + 1);
	}
}
