// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>

#include "codec/values.h"
#include "format/babeltrace/record.h"
#include "format/babeltrace/value_text.h"

void event_fields_borrow(struct event_fields *fields, const bt_event *event)
{
	*fields = (struct event_fields){ {
		bt_event_borrow_payload_field_const(event),
		bt_event_borrow_specific_context_field_const(event),
		bt_event_borrow_common_context_field_const(event),
		bt_packet_borrow_context_field_const(
			bt_event_borrow_packet_const(event)),
	} };
}

static const bt_field *find_source(const struct slot *slot,
				   const struct event_fields *fields)
{
	const bt_field *field = fields->scopes[slot->scope];
	u32 i;

	for (i = 0; i < slot->depth; i++)
		field = bt_field_structure_borrow_member_field_by_index_const(
			field, slot->path[i]);
	return field;
}

/* Returns the value that the event has for @slot, which must have a source. */
u64 slot_read_number(const struct slot *slot, const struct event_fields *fields)
{
	return read_number(find_source(slot, fields), slot->number_type);
}

static void put_number(char *to, u32 width, u64 value)
{
	if (width == sizeof(u32))
		store_u32(to, value);
	else if (width == sizeof(u64))
		store_u64(to, value);
	else if (width == sizeof(u16))
		store_u16(to, value);
	else
		*to = (char)value;
}

void record_set_number(struct buf *record, const struct slot *slot, u64 value)
{
	put_number(record->data + slot->offset, slot->width, value);
}

/* The integer must have 32 or 64 bits. */
u64 record_number(const struct buf *record, const struct slot *slot)
{
	const char *at = record->data + slot->offset;

	return slot->width == sizeof(u64) ? load_u64(at) : load_u32(at);
}

const char *record_text(const struct buf *record, const struct slot *slot)
{
	const char *at = record->data + slot->offset;

	return slot_is_located(slot) ? record->data + (u16)load_u32(at) : at;
}

static void put_elements(char *to, const struct slot *slot,
			 const bt_field *array, u64 count)
{
	u64 i;

	for (i = 0; i < count; i++, to += slot->width)
		put_number(
			to, slot->width,
			read_number(
				bt_field_array_borrow_element_field_by_index_const(
					array, i),
				slot->number_type));
}

/* perf writes a byte that is not printable ASCII as \xNN, which would not fit. */
static void put_characters(char *to, size_t size, const char *text,
			   bool has_escapes)
{
	for (; *text && size > 1; size--) {
		if (has_escapes && text[0] == '\\' && text[1] == 'x' &&
		    isxdigit((u8)text[2]) && isxdigit((u8)text[3])) {
			*to++ = (char)strtoul((char[]){ text[2], text[3], 0 },
					      NULL, 16);
			text += strlen("\\xNN");
		} else {
			*to++ = *text++;
		}
	}
}

static u32 rwbs_flags(const char *letters)
{
	return ringtap_rwbs_flags((const u8 *)letters, strlen(letters));
}

/* Writes the letters for LTTng's @flags, in the kernel's order. */
static void put_rwbs(char *to, u32 flags)
{
	/* 'N' has no flag, and shows whether an 'F' is before or after the operation. */
	static const char *const spellings[] = { "FN", "W",  "D", "E", "R", "F",
						 "N",  "NF", "A", "S", "M" };
	const char *end = to + RWBS_SIZE - 1;
	size_t i;

	for (i = 0; i < ARRAY_SIZE(spellings) && to < end; i++) {
		const char *letters = spellings[i];
		u32 flag = rwbs_flags(letters);

		if (flag ? flags & flag :
			   !(flags & (rwbs_flags("WDR") | rwbs_flags("F"))))
			*to++ = *(letters[1] ? "F" : letters);
	}
}

static void put_fixed(char *to, const struct layout *layout,
		      const struct slot *slot, const bt_field *source)
{
	u64 value;

	if (slot->kind == SLOT_CHARACTERS) {
		put_characters(to, slot->count, read_string(source),
			       layout->tracer->kind == TRACER_PERF);
		return;
	}
	if (slot->kind == SLOT_ARRAY) {
		put_elements(to, slot, source, slot->count);
		return;
	}

	value = source ? read_number(source, slot->number_type) :
			 (u64)slot->constant;
	if (slot->kind == SLOT_PRIORITY)
		value += RINGTAP_PRIORITY_OFFSET;
	else if (slot->kind == SLOT_TASK_STATE)
		value = tracer_convert_state(layout->tracer, value);
	if (slot->kind == SLOT_RWBS)
		put_rwbs(to, value);
	else
		put_number(to, slot->width, value);
}

static void append_data(struct buf *record, const struct slot *slot,
			const bt_field *source)
{
	size_t start = record->size, count;
	const u8 *bytes;

	if (slot->kind == SLOT_SEQUENCE) {
		count = bt_field_array_get_length(source);
		buf_resize(record, start + count * slot->width);
		put_elements(record->data + start, slot, source, count);
	} else if (slot->kind == SLOT_BLOB) {
		bytes = read_blob(source, &count);
		if (count)
			buf_add(record, bytes, count);
	} else {
		if (slot->kind == SLOT_VALUE_TEXT)
			print_value_text(record, source);
		else if (slot->kind == SLOT_LABELS)
			print_labels(record, source);
		else if (source)
			buf_puts(record, read_string(source));
		buf_add(record, "", 1);
	}
}

/*
 * Makes the record in @record. Of the common fields, only the type is set.
 * Returns false if the record is too large.
 */
bool record_make(struct buf *record, const struct layout *layout,
		 const struct event_fields *fields)
{
	const struct slot *slot;

	buf_resize(record, layout->size);
	memset(record->data, 0, layout->size);
	store_u16(record->data + RECORD_TYPE, layout->id);
	vec_for_each(slot, &layout->slots) {
		const bt_field *source = slot->class ?
						 find_source(slot, fields) :
						 NULL;
		size_t start = record->size;

		if (!slot_is_located(slot)) {
			put_fixed(record->data + slot->offset, layout, slot,
				  source);
			continue;
		}
		append_data(record, slot, source);
		store_u32(record->data + slot->offset,
			  (record->size - start) << 16 | start);
	}
	return record->size <= MAX_MADE_RECORD;
}
