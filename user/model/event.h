/* SPDX-License-Identifier: GPL-2.0-only */
/* One item that the event reader returns, and the values of its fields. */
#ifndef RINGTAP_MODEL_EVENT_H
#define RINGTAP_MODEL_EVENT_H

#include "model/packet.h"
#include "model/trace.h"

struct field_cache;
struct task_names;

/**
 * struct event - an event, or a place where events were lost
 * @class: the kind of event, or NULL if this item is a loss
 * @trace: the trace that contains it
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
 * @fields: finds the field for a &struct field_key
 * @task_names: the table that event_task_name() uses
 */
struct event {
	const struct event_class *class;
	const struct trace *trace;
	u32 instance;
	u32 cpu;
	u64 ticks;
	struct buf record;
	const u8 *encoded;
	const u8 *encoded_end;
	struct loss loss;
	u64 previous_time;
	struct field_cache *fields;
	const struct task_names *task_names;
};

#define END_OF_TRACE (~0ull)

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

const char *event_task_name(const struct event *event, s32 tid);
const char *event_task_label(const struct event *event, s32 tid);
bool event_has(const struct event *event, struct field_key key);
u64 event_number(const struct event *event, struct field_key key);
u64 event_address(const struct event *event, struct field_key key);
bool event_text(const struct event *event, struct field_key key, char *text,
		size_t size);

#endif /* RINGTAP_MODEL_EVENT_H */
