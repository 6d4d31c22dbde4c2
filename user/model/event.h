/* SPDX-License-Identifier: GPL-2.0-only */
/* One item that the event reader returns, and the values of its fields. */
#ifndef RINGTAP_MODEL_EVENT_H
#define RINGTAP_MODEL_EVENT_H

#include "model/field_cache.h"
#include "model/packet.h"
#include "model/trace.h"

struct task_names;

/**
 * struct event - an event, or a place where events were lost
 * @class: the kind of event, or NULL if this item is a loss
 * @class_id: the id of @class
 * @trace: the trace that contains it
 * @machine: the result of trace_machine_of(), which has the symbols
 * @instance: the ftrace instance; see &packet_source.instance
 * @cpu: the CPU on which it happened
 * @ticks: its timestamp, in the units of the trace's clock. A loss has the
 *         timestamp of the next event in its stream, or END_OF_TRACE.
 * @record: the ftrace record, in this machine's byte order
 * @encoded: the event as its packet stores it, header included
 * @encoded_end: the first byte after @encoded
 * @loss: for a loss, how many events were lost
 * @previous_time: for a loss, the event_time() of the event before it in its
 *                 stream, or 0 if there is none
 * @field_cache: finds the field for a &struct field_key
 * @fields: the part of @field_cache for @class
 * @task_names: the table that event_task_name() uses
 */
struct event {
	const struct event_class *class;
	u32 class_id;
	const struct trace *trace;
	const struct trace *machine;
	u32 instance;
	u32 cpu;
	u64 ticks;
	struct buf record;
	const u8 *encoded;
	const u8 *encoded_end;
	struct loss loss;
	u64 previous_time;
	struct field_cache *field_cache;
	const struct class_fields *fields;
	const struct task_names *task_names;
};

/* Identifies a field in the calls below. event_reader_key() returns a key. */
struct field_key {
	u32 index;
};

static inline bool event_is_loss(const struct event *event)
{
	return !event->class;
}

/*
 * Returns the time that `report` prints: nanoseconds, or ticks if the clock
 * does not measure time. A loss whose @ticks is END_OF_TRACE has no time.
 */
static inline u64 event_time(const struct event *event)
{
	return trace_shown_time(trace_clock_of(event->trace, event->instance),
				event->ticks);
}

/* Returns the thread that was running. Do not call this for a loss. */
static inline s32 event_tid(const struct event *event)
{
	return (s32)load_u32(event->record.data + RECORD_TID);
}

/* The slow paths of the calls below. */
const struct field_access *event_look_up(const struct event *event,
					 struct field_key key);
u64 event_read_number(const struct event *event, const struct field *field);
const char *event_read_characters(const struct event *event,
				  const struct field *field, size_t *size);

static __always_inline const struct field_access *event_access(
	const struct event *event, struct field_key key)
{
	if (unlikely(key.index >= event->fields->count))
		return event_look_up(event, key);
	return &event->fields->items[key.index];
}

/* Returns true if the event matches the pattern of @key and has its field. */
static inline bool event_has(const struct event *event, struct field_key key)
{
	return event_access(event, key)->field;
}

/*
 * Returns the value of an integer field, or 0 if the event has no such field.
 * For a signed field, cast the result to s64.
 */
static __always_inline u64 event_number(const struct event *event,
					struct field_key key)
{
	const struct field_access *access = event_access(event, key);
	u64 value;

	if (unlikely(access->integer_end > event->record.size))
		return event_read_number(event, access->field);
	/* The common fields come first, so this does not read before the record. */
	value = load_u64(event->record.data + access->integer_end -
			 sizeof(u64));
	if (RINGTAP_BIG_ENDIAN)
		value <<= access->unused_bits;
	return access->is_signed ? (u64)((s64)value >> access->unused_bits) :
				   value >> access->unused_bits;
}

/* Returns the low 32 bits of event_number(). It is faster for ids and other ints. */
static __always_inline s32 event_int(const struct event *event,
				     struct field_key key)
{
	const struct field_access *access = event_access(event, key);

	if (unlikely(access->int_end > event->record.size))
		return (s32)event_read_number(event, access->field);
	return (s32)load_u32(event->record.data + access->int_end -
			     sizeof(s32));
}

/*
 * Returns the bytes of a text field, or NULL if the event has no such field. The
 * text ends at a NUL, or after *@size bytes.
 */
static __always_inline const char *event_characters(const struct event *event,
						    struct field_key key,
						    size_t *size)
{
	const struct field_access *access = event_access(event, key);

	if (unlikely(access->comm_end > event->record.size))
		return event_read_characters(event, access->field, size);
	*size = RINGTAP_COMM_SIZE;
	return event->record.data + access->comm_end - RINGTAP_COMM_SIZE;
}

size_t event_field_data(const struct event *event, const struct field *field,
			const char **data);
u64 field_load(const struct field *field, const char *data);
const char *event_task_name(const struct event *event, s32 tid);
const char *event_task_label(const struct event *event, s32 tid);
u64 event_address(const struct event *event, struct field_key key);
size_t event_addresses(const struct event *event, struct field_key key,
		       u64 *addresses, size_t room);
bool event_text(const struct event *event, struct field_key key, char *text,
		size_t size);

#endif /* RINGTAP_MODEL_EVENT_H */
