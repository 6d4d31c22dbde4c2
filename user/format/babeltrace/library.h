/* SPDX-License-Identifier: GPL-2.0-only */
/* libbabeltrace2, and small helpers for its fields. */
#ifndef RINGTAP_FORMAT_BABELTRACE_LIBRARY_H
#define RINGTAP_FORMAT_BABELTRACE_LIBRARY_H

#include <babeltrace2/babeltrace.h>

#include "util/mem.h"

/* The headers have no version number. This one came with 2.1, as CTF 2 did. */
#if __has_include(<babeltrace2/trace-ir/field-location.h>)
#define READS_CTF_2 1
#else
#define READS_CTF_2 0
#endif

static inline bool class_is(const bt_field_class *class,
			    bt_field_class_type type)
{
	return bt_field_class_type_is(bt_field_class_get_type(class), type);
}

static inline bool class_is_blob(const bt_field_class *class)
{
#if READS_CTF_2
	return class_is(class, BT_FIELD_CLASS_TYPE_BLOB);
#else
	return false;
#endif
}

/* Returns the size in bits of a class that read_number() reads, or else 0. */
static inline unsigned int class_bits(const bt_field_class *class)
{
	if (class_is(class, BT_FIELD_CLASS_TYPE_INTEGER))
		return bt_field_class_integer_get_field_value_range(class);
	if (class_is(class, BT_FIELD_CLASS_TYPE_BIT_ARRAY))
		return bt_field_class_bit_array_get_length(class);
	return class_is(class, BT_FIELD_CLASS_TYPE_BOOL);
}

/* A signed value is sign-extended. @type is that of the field's class. */
static inline u64 read_number(const bt_field *field, bt_field_class_type type)
{
	if (bt_field_class_type_is(type, BT_FIELD_CLASS_TYPE_SIGNED_INTEGER))
		return bt_field_integer_signed_get_value(field);
	if (bt_field_class_type_is(type, BT_FIELD_CLASS_TYPE_INTEGER))
		return bt_field_integer_unsigned_get_value(field);
	return type == BT_FIELD_CLASS_TYPE_BOOL ?
		       (u64)bt_field_bool_get_value(field) :
		       bt_field_bit_array_get_value_as_integer(field);
}

/* Version 2.0.4 returns an earlier event's text in place of an empty string. */
static inline const char *read_string(const bt_field *field)
{
	return bt_field_string_get_length(field) ?
		       bt_field_string_get_value(field) :
		       "";
}

static inline const u8 *read_blob(const bt_field *field, size_t *size)
{
#if READS_CTF_2
	*size = bt_field_blob_get_length(field);
	return bt_field_blob_get_data_const(field);
#else
	*size = 0;
	return NULL;
#endif
}

#endif /* RINGTAP_FORMAT_BABELTRACE_LIBRARY_H */
