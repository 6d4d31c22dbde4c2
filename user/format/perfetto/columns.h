/* SPDX-License-Identifier: GPL-2.0-only */
/* Turns the fields of a record into what Perfetto can hold: numbers and text. */
#ifndef RINGTAP_FORMAT_PERFETTO_COLUMNS_H
#define RINGTAP_FORMAT_PERFETTO_COLUMNS_H

#include "format/perfetto/machine.h"

enum column_kind {
	/* An integer field, or the element @index of an array. */
	COLUMN_NUMBER,
	/* The number @index. */
	COLUMN_CONSTANT,
	/* The id of the symbol for an address. */
	COLUMN_SYMBOL_ID,
	/* This kind and the later ones are text. */
	COLUMN_TEXT,
	/* The text that the column already has. */
	COLUMN_CONSTANT_TEXT,
	COLUMN_LIST,
	COLUMN_NAMES,
	COLUMN_MESSAGE,
	COLUMN_INSTANCE,
};

/**
 * struct column - one field of an event in the output
 * @kind: how its value is made
 * @field: the field that it comes from, or NULL
 * @index: see &enum column_kind
 * @name: its name, which the column does not own
 * @number: its field number in the output
 * @text: the last value, if that is text
 */
struct column {
	enum column_kind kind;
	const struct field *field;
	u32 index;
	const char *name;
	u32 number;
	struct buf text;
};

union column_value {
	u64 number;
	ProtobufCBinaryData text;
};

enum column_kind column_kind_of(const struct event_class *class,
				const struct field *field);
union column_value column_read(struct column *column,
			       const struct place *place);

static inline bool column_is_text(const struct column *column)
{
	return column->kind >= COLUMN_TEXT;
}

#endif /* RINGTAP_FORMAT_PERFETTO_COLUMNS_H */
