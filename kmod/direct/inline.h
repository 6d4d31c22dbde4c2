/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The inline probes, for the usual case of a frequent event. They leave every other
 * case to the general probe: a nested event, a full packet, or a long time since
 * the last event. Those kinds that call no function have few registers to save.
 */
#ifndef RINGTAP_DIRECT_INLINE_H
#define RINGTAP_DIRECT_INLINE_H

#include "../codec/encode.h"
#include "clock.h"
#include "event.h"

/* A payload is at most twice its record; see &ringtap_plan.min_fixed_record. */
#define INLINE_ROOM(size)                                                 \
	(RINGTAP_COMPACT_HEADER_SIZE + RINGTAP_COMMON_SIZE + 2 * (size) + \
	 RINGTAP_OVERRUN)

/* The size of the record of a switch. */
#define INLINE_SWITCH_SIZE \
	(RECORD_HEAD_SIZE + 2 * RINGTAP_MIN_TASK_SIZE + sizeof(long))
#define INLINE_LOCAL_WORDS DIV_ROUND_UP(INLINE_SWITCH_SIZE, sizeof(u64))

/**
 * struct ringtap_inline_call - the state of an inline probe, kept in registers
 * @dc: this CPU's state
 * @irqflags: the interrupt flags to restore
 * @time: timestamp of the event
 * @payload: where the event's payload starts in the packet
 */
struct ringtap_inline_call {
	struct ringtap_direct_cpu *dc;
	unsigned long irqflags;
	u64 time;
	u8 *payload;
};

enum ringtap_inline_result {
	/* The event's header is in the packet, and its payload must follow. */
	INLINE_BEGUN,
	/* The event is recorded, or is not to be recorded. */
	INLINE_DONE,
	/* The caller must run the general probe. */
	INLINE_REFUSED,
	/* The caller must call ringtap_inline_release(), and then that probe. */
	INLINE_HELD,
};

static __always_inline enum ringtap_inline_result
ringtap_inline_begin(struct ringtap_inline_call *call,
		     const struct ringtap_direct_event *event,
		     enum ringtap_probe_kind kind,
		     const struct task_struct *other, size_t size)
{
	struct ringtap_writer *writer;
	u8 *out;
	u64 time;

	if (ringtap_event_is_hidden(event))
		return INLINE_DONE;
	raw_local_irq_save(call->irqflags);
	if (ringtap_event_is_outside(event, other) ||
	    (kind == PROBE_FIXED && ringtap_event_ignores_pid(event))) {
		raw_local_irq_restore(call->irqflags);
		return INLINE_DONE;
	}

	call->dc = raw_cpu_ptr(READ_ONCE(event->inline_cpus));
	writer = &call->dc->stream.writer;
	if (unlikely(ringtap_cpu_mode(call->dc) != DIRECT_ON) ||
	    unlikely(local_read(&call->dc->state))) {
		raw_local_irq_restore(call->irqflags);
		return INLINE_REFUSED;
	}
	/* An NMI between the test and the increment leaves the state at 0. */
	local_inc(&call->dc->state);
	/*
	 * The compiler must not load from the stream before the increment, or
	 * an NMI could make those values stale. Pairs with the barrier in
	 * ringtap_probe_leave().
	 */
	barrier();

	if (kind == PROBE_FIXED)
		time = ringtap_event_time(event);
	if (unlikely((kind != PROBE_FIXED && !ringtap_clock_read_inline(&time)) ||
		     !ringtap_writer_is_compact(writer, time) ||
		     !ringtap_writer_has_room(writer, INLINE_ROOM(size)))) {
		call->dc->scratch->calls->irqflags = call->irqflags;
		return INLINE_HELD;
	}

	out = ringtap_writer_begin_compact(writer, event->id, time);
	ringtap_writer_count(writer, event->tags, time);
	ringtap_event_put_common(out, event, call->irqflags);
	call->time = time;
	call->payload = out + RINGTAP_COMMON_SIZE;
	return INLINE_BEGUN;
}

/*
 * Gives up the stream after INLINE_HELD. This may call a function, so it is kept
 * out of the inline probe, which then need not save its arguments.
 */
static __always_inline void
ringtap_inline_release(const struct ringtap_direct_event *event)
{
	struct ringtap_direct_cpu *dc = raw_cpu_ptr(event->cpus);

	ringtap_probe_leave(dc, true, dc->scratch->calls->irqflags);
}

/* Runs the plan of a PROBE_TASKS, for a record of @size bytes. */
static __always_inline u8 *
ringtap_inline_put_tasks(u8 *out, const struct ringtap_direct_event *event,
			 const u8 *record, size_t size)
{
	const u8 *in = record + RECORD_HEAD_SIZE;

	size -= RECORD_HEAD_SIZE;
	if (size <= RINGTAP_MAX_TASK_SIZE)
		return ringtap_put_task(out, in, size);
	return ringtap_put_switch(out, in, &event->plan->ops[1]);
}

static __always_inline bool is_in_place(const struct ringtap_direct_event *event,
					enum ringtap_probe_kind kind)
{
	return kind == PROBE_IN_PLACE ||
	       (kind == PROBE_FIXED && event->in_place_size);
}

/*
 * Returns the memory for the record. In place, the record's header overlaps the
 * event header in the packet. That is safe, because TP_fast_assign() does not
 * write to it. The compiler can keep a @local record in registers.
 */
static __always_inline void *
ringtap_inline_record(const struct ringtap_inline_call *call,
		      const struct ringtap_direct_event *event,
		      enum ringtap_probe_kind kind, void *local)
{
	if (is_in_place(event, kind))
		return call->payload - RECORD_HEAD_SIZE;
	return kind == PROBE_TASKS ? local : call->dc->scratch->calls->record;
}

static __always_inline void
ringtap_inline_end(const struct ringtap_inline_call *call,
		   const struct ringtap_direct_event *event,
		   enum ringtap_probe_kind kind, const void *record, size_t size)
{
	u8 *out = call->payload;

	if (is_in_place(event, kind))
		out += event->in_place_size;
	else if (kind == PROBE_TASKS)
		out = ringtap_inline_put_tasks(out, event, record, size);
	else
		out = ringtap_put_fixed_fields(out, event->plan, record);
	ringtap_writer_publish(&call->dc->stream.writer, out);
	ringtap_probe_leave(call->dc, true, call->irqflags);
}

/*
 * The body of an inline probe of the constant @kind, with the other arguments of
 * RINGTAP_PROBE_RECORD(). The result is an &enum ringtap_inline_result other than
 * INLINE_BEGUN.
 *
 * __call needs its initialiser: without one, CONFIG_INIT_STACK_ALL_ZERO would
 * zero the structure on the stack.
 */
#define RINGTAP_PROBE_INLINE(event, kind, other, type, assign...)           \
	({                                                                  \
		const struct ringtap_direct_event *__own = (event);         \
		struct ringtap_inline_call __call = {};                     \
		enum ringtap_inline_result __result =                       \
			ringtap_inline_begin(&__call, __own, kind, other,   \
					     sizeof(type));                 \
		if (__result == INLINE_BEGUN) {                             \
			u64 __local[INLINE_LOCAL_WORDS] = {};               \
			type *entry = ringtap_inline_record(&__call, __own, \
							    kind, __local); \
			compat_finish_entry((u8 *)entry);                   \
			assign;                                             \
			ringtap_inline_end(&__call, __own, kind, entry,     \
					   sizeof(type));                   \
			__result = INLINE_DONE;                             \
		}                                                           \
		__result;                                                   \
	})

static __always_inline u64 general_time(void *record)
{
	return ringtap_probe_call_of(record)->time;
}

/*
 * The body of a probe that picks its kind at run time, for an event of one task.
 * The statements in @assign may use `now`, which is the event's timestamp.
 */
#define RINGTAP_PROBE_ANY(event, type, size, assign...)                    \
	do {                                                               \
		enum ringtap_inline_result __tried = INLINE_REFUSED;       \
		u64 __maybe_unused now;                                    \
		if (likely((event)->kind != PROBE_GENERAL))                \
			__tried = RINGTAP_PROBE_INLINE(event, PROBE_FIXED, \
						       NULL, type,         \
						       now = __call.time,  \
						       assign);            \
		if (__tried == INLINE_HELD)                                \
			ringtap_inline_release(event);                     \
		if (__tried != INLINE_DONE)                                \
			RINGTAP_PROBE_RECORD(event, NULL, type, size,      \
					     now = general_time(entry),    \
					     assign);                      \
	} while (0)

#endif /* RINGTAP_DIRECT_INLINE_H */
