// SPDX-License-Identifier: GPL-2.0-only
#include "model/event.h"
#include "model/moves.h"
#include "model/swap.h"
#include "model/task_names.h"

const struct field_access *event_look_up(const struct event *event,
					 struct field_key key)
{
	static const struct field_access none = NO_FIELD_ACCESS;

	if (event_is_loss(event))
		return &none;
	field_cache_fill(event->field_cache, event->class);
	return &event->fields->items[key.index];
}

/* Finds the bytes of any field. Returns their number, or 0 if the record has none. */
size_t event_field_data(const struct event *event, const struct field *field,
			const char **data)
{
	const struct buf *record = &event->record;
	size_t start = field->op.offset, end = start + field->width;

	*data = record->data;
	if (field->form == FIELD_INTEGER ?
		    end > record->size :
		    !field_locate(field, record->data, record->size, &start,
				  &end))
		return 0;
	*data += start;
	return end - start;
}

/* Returns the integer, or the element, at @data. If it is signed, cast it to s64. */
u64 field_load(const struct field *field, const char *data)
{
	u8 bytes[sizeof(u64)];
	u64 value;

	if (unlikely(field_is_swapped(field))) {
		swap_bytes(memcpy(bytes, data, field->width), field->width);
		data = (const char *)bytes;
	}
	value = load_number(data, field->width);
	return field->is_signed ? (u64)sign_extend(value, field->width) : value;
}

u64 event_read_number(const struct event *event, const struct field *field)
{
	const char *data;

	if (!field || field->form != FIELD_INTEGER ||
	    !event_field_data(event, field, &data))
		return 0;
	return field_load(field, data);
}

const char *event_read_characters(const struct event *event,
				  const struct field *field, size_t *size)
{
	const struct buf *record = &event->record;
	size_t start, end;

	if (!field || !field_is_text(field) ||
	    !field_locate(field, record->data, record->size, &start, &end))
		return NULL;
	*size = end - start;
	return record->data + start;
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

static u64 resolve(const struct event *event, const struct field *field,
		   u64 address)
{
	if (!field || !field->is_address)
		return address;
	return moves_resolve(&event->machine->texts[TEXT_MOVES], address,
			     field->width, event->ticks);
}

/*
 * Like event_number(), but returns the address to look up in the trace's
 * symbols. The two differ for code that was unloaded; see model/moves.h.
 */
u64 event_address(const struct event *event, struct field_key key)
{
	return resolve(event, event_access(event, key)->field,
		       event_number(event, key));
}

/*
 * Copies the addresses of a stack, at most @room, and returns their number. An
 * address of all zeros or all ones ends a stack that does not fill its array.
 */
size_t event_addresses(const struct event *event, struct field_key key,
		       u64 *addresses, size_t room)
{
	const struct field *field = event_access(event, key)->field;
	const struct buf *record = &event->record;
	size_t at, end, count = 0;

	if (!field ||
	    !field_locate(field, record->data, record->size, &at, &end))
		return 0;
	if (field->op.kind == RINGTAP_OP_COUNTED_ARRAY)
		room = min_u64(room, load_u32(record->data + field->op.base));
	for (; count < room && at + field->width <= end; at += field->width) {
		u64 address = load_number(record->data + at, field->width);

		if (!address || sign_extend(address, field->width) == -1)
			break;
		addresses[count++] = resolve(event, field, address);
	}
	return count;
}

/*
 * Copies a text field to @text, truncated to @size bytes including the NUL.
 * @size must not be 0. Returns false if the event has no such field.
 */
bool event_text(const struct event *event, struct field_key key, char *text,
		size_t size)
{
	size_t length;
	const char *characters = event_characters(event, key, &length);

	if (!characters)
		return false;
	length = strnlen(characters, min_u64(length, size - 1));
	memcpy(text, characters, length);
	text[length] = '\0';
	return true;
}
