// SPDX-License-Identifier: GPL-2.0-only
#include <fnmatch.h>
#include <stdint.h>

#include "report/filter/comparison.h"

#define TASK_NAME "COMM"
#define CPU_NUMBER "CPU"
#define ADDRESS_FLAGS (TEP_FIELD_IS_POINTER | TEP_FIELD_IS_LONG)

/*
 * The value of an operand for one event. If the event lacks the field, @is_text
 * and @is_number are both false.
 */
struct value {
	const struct tep_format_field *field;
	bool is_text;
	bool is_number;
	bool is_signed;
	u64 number;
	char *text;
};

static void value_free(struct value *value)
{
	free(value->text);
}

#define __autovalue __attribute__((cleanup(value_free)))

/* Returns the type of @operand in @event, without reading a record. */
static struct value describe(const struct operand *operand,
			     struct tep_event *event)
{
	const struct tep_format_field *field;

	if (!operand->field)
		return (struct value){ NULL, operand->text, operand->is_number,
				       operand->is_signed, operand->number };
	field = tep_find_any_field(event, operand->field);
	if (!field)
		return (struct value){
			.is_text = streq(operand->field, TASK_NAME),
			.is_number = streq(operand->field, CPU_NUMBER),
		};
	if (field->flags & TEP_FIELD_IS_STRING)
		return (struct value){ field, .is_text = true };
	return (struct value){
		field,
		.is_number = !(field->flags & TEP_FIELD_IS_DYNAMIC) &&
			     (field->size == 1 || field->size == 2 ||
			      field->size == 4 || field->size == 8),
		.is_signed = field->flags & TEP_FIELD_IS_SIGNED,
	};
}

bool operand_exists(const struct operand *operand, struct tep_event *event)
{
	struct value value = describe(operand, event);

	return value.field || value.is_text || value.is_number;
}

/* Returns 0 if the record is damaged and too short for the field. */
static u64 read_number(const struct tep_format_field *field,
		       const struct tep_record *record)
{
	if (field->offset < 0 ||
	    (s64)field->offset + field->size > record->size)
		return 0;
	return tep_read_number(field->event->tep,
			       (u8 *)record->data + field->offset, field->size);
}

static char *read_text(const struct tep_format_field *field,
		       const struct tep_record *record)
{
	/* A marker's text has size 0, and extends to the end of the record. */
	u64 start = (u32)field->offset, size = field->size ?: record->size;

	if (field->flags & TEP_FIELD_IS_DYNAMIC) {
		u32 locator = read_number(field, record);

		start = field->flags & TEP_FIELD_IS_RELATIVE ? start + size : 0;
		start += locator & 0xffff;
		size = locator >> 16;
	}
	start = min_u64(start, record->size);
	return xstrndup((char *)record->data + start,
			min_u64(size, record->size - start));
}

static struct value read_value(const struct operand *operand,
			       struct tep_event *event,
			       struct tep_record *record)
{
	struct value value = describe(operand, event);
	const struct tep_format_field *field = value.field;

	if (operand->text) {
		value.text = xstrdup(operand->text);
	} else if (field && value.is_text) {
		value.text = read_text(field, record);
	} else if (value.is_text) {
		value.text = xstrdup(tep_data_comm_from_pid(
			event->tep, tep_data_pid(event->tep, record)));
	} else if (field && value.is_number) {
		value.number = read_number(field, record);
		if (value.is_signed)
			value.number = sign_extend(value.number, field->size);
	} else if (operand->field) {
		value.number = record->cpu;
	}
	return value;
}

static bool compares_numbers(const struct step *step, const struct value *left,
			     const struct value *right)
{
	return left->is_number && right->is_number && !step->regex &&
	       step->operation != OP_GLOB;
}

/*
 * Returns true if @event has the fields that @step names, and their types are
 * valid for its operator.
 */
bool comparison_is_valid(const struct step *step, struct tep_event *event)
{
	struct value left = describe(&step->left, event);
	struct value right = describe(&step->right, event);

	if (compares_numbers(step, &left, &right))
		return true;
	if (!right.is_text || step->operation > OP_GLOB)
		return false;
	return left.is_text ||
	       (left.is_number && ((!left.is_signed && left.field &&
				    left.field->flags & ADDRESS_FLAGS) ||
				   strstr(step->right.text ?: "", "0x")));
}

/*
 * A comparison is signed only if both operands fit in an s64. A signed field is
 * therefore compared with a number such as 0xfffffffffffff000 as unsigned.
 */
static bool fits_signed(const struct value *value)
{
	return value->is_signed || value->number <= INT64_MAX;
}

static u64 calculate(enum operation operation, u64 left, u64 right,
		     bool is_signed)
{
	bool is_less = is_signed ? (s64)left < (s64)right : left < right;

	switch (operation) {
	case OP_EQUAL:
		return left == right;
	case OP_LESS_EQUAL:
		return is_less || left == right;
	case OP_GREATER_EQUAL:
		return !is_less;
	case OP_LESS:
		return is_less;
	case OP_GREATER:
		return !is_less && left != right;
	case OP_SHIFT_LEFT:
		return right < 64 ? left << right : 0;
	case OP_SHIFT_RIGHT:
		return right < 64 ? left >> right : 0;
	case OP_BIT_AND:
		return left & right;
	case OP_BIT_OR:
		return left | right;
	case OP_PLUS:
		return left + right;
	case OP_TIMES:
		return left * right;
	case OP_DIVIDE:
		return right ? left / right : 0;
	case OP_REMAINDER:
		return right ? left % right : 0;
	default:
		/* This handles -, ^ and !=. Only zero or non-zero matters. */
		return left != right;
	}
}

/*
 * Formats a number for comparison with a text. An address becomes the name of
 * its function, and any other number becomes hex. The caller frees the result.
 */
static char *format_number(const struct value *value, struct tep_handle *tep)
{
	const char *name = value->field && value->field->flags & ADDRESS_FLAGS ?
				   tep_find_function(tep, value->number) :
				   NULL;

	return name ? xstrdup(name) : xasprintf("0x%llx", value->number);
}

/* Returns false if the event lacks one of the fields, even for != and !~. */
bool comparison_matches(const struct step *step, struct tep_event *event,
			struct tep_record *record)
{
	struct value left __autovalue = read_value(&step->left, event, record);
	struct value right __autovalue = read_value(&step->right, event,
						    record);

	if (compares_numbers(step, &left, &right))
		return calculate(step->operation, left.number, right.number,
				 fits_signed(&left) && fits_signed(&right));
	if (left.is_number && right.text)
		left.text = format_number(&left, event->tep);
	if (!left.text || !right.text || step->operation > OP_GLOB)
		return false;

	if (step->regex)
		return !regexec(step->regex, left.text, 0, NULL, 0) ==
		       (step->operation == OP_MATCHES);
	if (step->operation == OP_GLOB)
		return !fnmatch(right.text, left.text, 0);
	return streq(left.text, right.text) == (step->operation == OP_EQUAL);
}
