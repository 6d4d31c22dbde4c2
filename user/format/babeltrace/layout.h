/* SPDX-License-Identifier: GPL-2.0-only */
/* The layout of the ftrace record that is made from each event of one class. */
#ifndef RINGTAP_FORMAT_BABELTRACE_LAYOUT_H
#define RINGTAP_FORMAT_BABELTRACE_LAYOUT_H

#include "format/babeltrace/tracer.h"

/* A structure that is nested deeper than this becomes text. */
#define MAX_NESTING 8
/* A locator has 16 bits for the offset of its data. */
#define MAX_MADE_RECORD 65532
/* This leaves room in a plan for the fields that a style adds. */
#define MAX_SLOTS 500
#define RWBS_SIZE 10

/* The parts of an event that have fields, in the order of the record. */
enum scope {
	SCOPE_PAYLOAD,
	SCOPE_EVENT_CONTEXT,
	SCOPE_STREAM_CONTEXT,
	SCOPE_PACKET_CONTEXT,
	NR_SCOPES,
};

enum slot_kind {
	SLOT_INTEGER,
	/* An integer from which LTTng has subtracted 100. */
	SLOT_PRIORITY,
	SLOT_TASK_STATE,
	/* Text of a fixed size. */
	SLOT_CHARACTERS,
	/* The same, from LTTng's flags for a block request. */
	SLOT_RWBS,
	SLOT_ARRAY,
	/* The kinds from here on have a locator, and their data follows. */
	SLOT_SEQUENCE,
	SLOT_BLOB,
	SLOT_STRING,
	/* The value as text, for the types that ftrace lacks. */
	SLOT_VALUE_TEXT,
	/* The labels of an enumeration that __print_symbolic() cannot name. */
	SLOT_LABELS,
};

/**
 * struct slot - one field of the record
 * @name: its name
 * @kind: how it is filled
 * @class: the class of its source, or NULL if it has none and is @constant
 * @constant: the value of an integer without a source
 * @scope: the part of the event that has the source
 * @depth: the length of @path
 * @path: the index of the source in each structure, from the outermost
 * @number_type: the type of the source, or of its elements, for read_number()
 * @offset: its place in the record
 * @width: the size of the integer, or of one element
 * @count: the number of elements or characters, if that is fixed
 * @is_signed: the integer, or each element, is signed
 * @is_hex: the integer is shown in hex
 * @has_table: the print format names the values of the integer
 */
struct slot {
	char *name;
	enum slot_kind kind;
	const bt_field_class *class;
	s64 constant;
	enum scope scope;
	u32 depth;
	u32 path[MAX_NESTING];
	bt_field_class_type number_type;
	u32 offset;
	u32 width;
	u32 count;
	bool is_signed;
	bool is_hex;
	bool has_table;
};

struct slots {
	struct slot *items;
	size_t count;
};

/* The values that every event has, apart from its fields. */
enum common_value {
	COMMON_FLAGS,
	COMMON_PREEMPT_COUNT,
	COMMON_TID,
	COMMON_CPU,
	NR_COMMON_VALUES,
};

/**
 * struct layout - how one class of events becomes records
 * @tracer: the origin of the events
 * @system: the system of the records
 * @name: their name
 * @slots: their fields
 * @common: the sources of the common values; one without a class is missing
 * @print: their print format
 * @size: their size, without the data that locators point to
 * @id: their type, or 0 if the class is past a limit and has no records
 * @first: the first layout with that @id, which is never freed
 */
struct layout {
	const struct tracer *tracer;
	char *system;
	char *name;
	struct slots slots;
	struct slot common[NR_COMMON_VALUES];
	struct buf print;
	u64 size;
	u16 id;
	const struct layout *first;
};

void slots_from_class(struct slots *slots, const bt_event_class *class);
struct slot *slots_find(const struct slots *slots, const char *name);
struct slot slots_take(struct slots *slots, struct slot *slot);

void layout_add(struct layout *layout, struct slot slot);
void layout_clear(struct layout *layout);
void layout_print_fields(struct layout *layout, size_t first, size_t end,
			 bool are_arguments);
void layout_print_format(const struct layout *layout, struct buf *format);

static inline bool slot_is_located(const struct slot *slot)
{
	return slot->kind >= SLOT_SEQUENCE;
}

#endif /* RINGTAP_FORMAT_BABELTRACE_LAYOUT_H */
