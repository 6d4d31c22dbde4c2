// SPDX-License-Identifier: GPL-2.0-only
#include <float.h>
#include <stdio.h>

#include "format/babeltrace/value_text.h"

/* Prints the labels that the value has, separated by '|'. It may have none. */
void print_labels(struct buf *out, const bt_field *enumeration)
{
	bt_field_class_enumeration_mapping_label_array labels;
	uint64_t count = 0, i;

	if (class_is(bt_field_borrow_class_const(enumeration),
		     BT_FIELD_CLASS_TYPE_SIGNED_ENUMERATION))
		bt_field_enumeration_signed_get_mapping_labels(enumeration,
							       &labels, &count);
	else
		bt_field_enumeration_unsigned_get_mapping_labels(
			enumeration, &labels, &count);
	for (i = 0; i < count; i++)
		buf_printf(out, "%s%s", i ? "|" : "", labels[i]);
}

static void print_number(struct buf *out, const bt_field *field)
{
	const bt_field_class *class = bt_field_borrow_class_const(field);
	u64 value = read_number(field, bt_field_class_get_type(class));

	if (class_is(class, BT_FIELD_CLASS_TYPE_SIGNED_INTEGER))
		buf_printf(out, "%lld", (s64)value);
	else
		buf_printf(out, "%llu", value);
	if (!class_is(class, BT_FIELD_CLASS_TYPE_ENUMERATION))
		return;
	buf_puts(out, "(");
	print_labels(out, field);
	buf_puts(out, ")");
}

/* Prints few digits if they give the same value back, and otherwise all. */
static void print_real(struct buf *out, const bt_field *field)
{
	bool is_single = bt_field_get_class_type(field) ==
			 BT_FIELD_CLASS_TYPE_SINGLE_PRECISION_REAL;
	double value = is_single ?
			       bt_field_real_single_precision_get_value(field) :
			       bt_field_real_double_precision_get_value(field);
	char text[32];

	snprintf(text, sizeof(text), "%.*g", is_single ? FLT_DIG : DBL_DIG,
		 value);
	if ((is_single ? strtof(text, NULL) : strtod(text, NULL)) == value)
		buf_puts(out, text);
	else
		buf_printf(out, "%.*g",
			   is_single ? FLT_DECIMAL_DIG : DBL_DECIMAL_DIG,
			   value);
}

static void print_quoted(struct buf *out, const char *text)
{
	buf_puts(out, "\"");
	for (; *text; text++) {
		if (*text == '"' || *text == '\\')
			buf_puts(out, "\\");
		buf_add(out, text, 1);
	}
	buf_puts(out, "\"");
}

static void print_array(struct buf *out, const bt_field *field)
{
	u64 i;

	buf_puts(out, "[");
	for (i = 0; i < bt_field_array_get_length(field); i++) {
		buf_puts(out, i ? "," : "");
		print_value_text(
			out, bt_field_array_borrow_element_field_by_index_const(
				     field, i));
	}
	buf_puts(out, "]");
}

static void print_structure(struct buf *out, const bt_field *field)
{
	const bt_field_class *class = bt_field_borrow_class_const(field);
	u64 i;

	buf_puts(out, "{");
	for (i = 0; i < bt_field_class_structure_get_member_count(class); i++) {
		buf_printf(
			out, "%s%s=", i ? "," : "",
			bt_field_class_structure_member_get_name(
				bt_field_class_structure_borrow_member_by_index_const(
					class, i)));
		print_value_text(
			out,
			bt_field_structure_borrow_member_field_by_index_const(
				field, i));
	}
	buf_puts(out, "}");
}

/* In CTF 2, an option need not have a name. */
static void print_variant(struct buf *out, const bt_field *field)
{
	const char *name = bt_field_class_variant_option_get_name(
		bt_field_variant_borrow_selected_option_class_const(field));

	buf_printf(out, "{%s%s", name ?: "", name ? "=" : "");
	print_value_text(
		out,
		bt_field_variant_borrow_selected_option_field_const(field));
	buf_puts(out, "}");
}

/* @field is NULL for an optional field that is absent, which prints nothing. */
void print_value_text(struct buf *out, const bt_field *field)
{
	const bt_field_class *class;
	const u8 *bytes;
	size_t size;

	if (!field)
		return;
	class = bt_field_borrow_class_const(field);
	if (class_bits(class)) {
		print_number(out, field);
	} else if (class_is(class, BT_FIELD_CLASS_TYPE_REAL)) {
		print_real(out, field);
	} else if (class_is(class, BT_FIELD_CLASS_TYPE_STRING)) {
		print_quoted(out, read_string(field));
	} else if (class_is(class, BT_FIELD_CLASS_TYPE_ARRAY)) {
		print_array(out, field);
	} else if (class_is(class, BT_FIELD_CLASS_TYPE_STRUCTURE)) {
		print_structure(out, field);
	} else if (class_is(class, BT_FIELD_CLASS_TYPE_VARIANT)) {
		print_variant(out, field);
	} else if (class_is_blob(class)) {
		bytes = read_blob(field, &size);
		buf_add_hex(out, bytes, size);
	} else {
		print_value_text(out,
				 bt_field_option_borrow_field_const(field));
	}
}
