// SPDX-License-Identifier: GPL-2.0-only
#include "model/event.h"
#include "model/field_cache.h"
#include "model/moves.h"
#include "model/swap.h"
#include "model/task_names.h"

static const struct field *find_field(const struct event *event,
				      struct field_key key)
{
	return event_is_loss(event) ?
		       NULL :
		       field_cache_find(event->fields, event->class, key.index);
}

/* Returns the last known name of thread @tid in the event's trace, or NULL. */
const char *event_task_name(const struct event *event, s32 tid)
{
	return task_names_find(event->task_names, tid);
}

/* Like event_task_name(), with "<idle>" or "<...>" in place of NULL, as in ftrace. */
const char *event_task_label(const struct event *event, s32 tid)
{
	return event_task_name(event, tid) ?: (tid ? "<...>" : "<idle>");
}

/* Returns true if the event matches the pattern of @key and has its field. */
bool event_has(const struct event *event, struct field_key key)
{
	return find_field(event, key);
}

static u64 read_number(const struct field *field, const struct buf *record)
{
	u8 bytes[sizeof(u64)];
	u64 value;

	if (!field || field->form != FIELD_INTEGER ||
	    field->op.offset + field->width > record->size)
		return 0;
	memcpy(bytes, record->data + field->op.offset, field->width);
	if (field->order == (RINGTAP_BIG_ENDIAN ? ORDER_LITTLE : ORDER_BIG))
		swap_bytes(bytes, field->width);
	value = load_number(bytes, field->width);
	return field->is_signed ? (u64)sign_extend(value, field->width) : value;
}

/*
 * Returns the value of an integer field, or 0 if the event has no such field.
 * For a signed field, cast the result to s64.
 */
u64 event_number(const struct event *event, struct field_key key)
{
	return read_number(find_field(event, key), &event->record);
}

/*
 * Like event_number(), but returns the address to look up in the trace's
 * symbols. The two differ for code that was unloaded; see model/moves.h.
 */
u64 event_address(const struct event *event, struct field_key key)
{
	const struct field *field = find_field(event, key);
	u64 address = read_number(field, &event->record);

	if (!field || !field->is_address)
		return address;
	return moves_resolve(&event->trace->texts[TEXT_MOVES], address,
			     field->width, event->ticks);
}

/*
 * Copies a text field to @text, truncated to @size bytes including the NUL.
 * @size must not be 0. Returns false if the event has no such field.
 */
bool event_text(const struct event *event, struct field_key key, char *text,
		size_t size)
{
	const struct field *field = find_field(event, key);
	const struct buf *record = &event->record;
	size_t start, end;

	if (!field || (field->form != FIELD_STRING && !field->is_characters))
		return false;
	if (!field_locate(field, record->data, record->size, &start, &end))
		return false;
	size = strnlen(record->data + start, min_u64(end - start, size - 1));
	memcpy(text, record->data + start, size);
	text[size] = '\0';
	return true;
}
