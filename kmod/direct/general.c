// SPDX-License-Identifier: GPL-2.0-only
/* The general probe's code, which all events share. See probe.h for the design. */
#include <linux/ring_buffer.h>

#include "../codec/encode.h"
#include "clock.h"
#include "context.h"
#include "event.h"
#include "stacks.h"
#include "state.h"
#include "table.h"

const struct ringtap_probe ringtap_probes_end RINGTAP_PROBE_SECTION;

/* A record that a nested probe has left for the stream's owner to encode. */
struct backlog_entry {
	const struct ringtap_direct_event *event;
	size_t size;
	u64 time;
	u8 record[] __aligned(8);
};

static size_t backlog_entry_size(size_t record_size)
{
	return sizeof(struct backlog_entry) + ALIGN(record_size, 8);
}

/*
 * Adds the events that nested probes have lost to the stream's count. Only the
 * stream's owner may call this.
 */
void ringtap_probe_count_nested_lost(struct ringtap_direct_cpu *dc)
{
	long lost = local_read(&dc->nested_lost);

	local_sub(lost, &dc->nested_lost);
	dc->stream.writer.lost += lost;
}

static bool make_room(struct ringtap_direct_cpu *dc, size_t room, u64 time)
{
	if (ringtap_writer_has_room(&dc->stream.writer, room))
		return true;
	ringtap_probe_count_nested_lost(dc);
	return ringtap_writer_can_fit(&dc->stream.writer, room) &&
	       ringtap_stream_next_packet(&dc->stream, time);
}

/*
 * Encodes @record into the stream, or counts it as lost. Only the stream's
 * owner may call this.
 */
static noinline void write_any(struct ringtap_direct_cpu *dc,
			       const struct ringtap_direct_event *event,
			       const void *record, size_t size, u64 time)
{
	struct ringtap_writer *writer = &dc->stream.writer;
	const struct ringtap_plan *plan = event->plan;
	size_t room = ringtap_event_room(plan, record, size);
	u8 *out;

	writer->unencodable += !room;
	if (!room || !make_room(dc, room + event->context_size, time)) {
		writer->lost++;
		return;
	}

	out = ringtap_writer_begin(writer, plan->id, &time);
	out = ringtap_put_common(out, record);
	if (event->context)
		out = ringtap_put_context(out, event->context);
	out = ringtap_put_fields(out, plan, record, size);
	ringtap_writer_commit(writer, plan, out, time);
}

/*
 * Copies a nested probe's record to the backlog, or counts it as lost. No commit
 * is needed: the nested probe returns before the owner continues, so the owner
 * never sees a partial entry.
 */
static noinline void add_to_backlog(const struct ringtap_probe_call *call,
				    const struct ringtap_direct_event *event,
				    size_t size)
{
	struct ringtap_direct_cpu *dc = call->dc;
	long claim = backlog_entry_size(size) << DIRECT_DEPTH_BITS;
	size_t end = DIRECT_BACKLOG(local_add_return(claim, &dc->state));
	struct backlog_entry *entry;

	if (end > DIRECT_BACKLOG_SIZE) {
		local_sub(claim, &dc->state);
		local_inc(&dc->nested_lost);
		return;
	}

	entry = (void *)(dc->scratch->backlog + end - backlog_entry_size(size));
	entry->event = event;
	entry->size = size;
	entry->time = call->time;
	ringtap_put_bytes(entry->record, call->record, size);
}

/*
 * Encodes the records that nested probes have left, and then restores
 * @irqflags. The owner calls this after it has decremented the depth. The
 * backlog keeps dc->state non-zero, so no other probe can become the owner until
 * this function resets the state.
 */
void ringtap_probe_leave_slow(struct ringtap_direct_cpu *dc,
			      unsigned long irqflags)
{
	size_t done = 0;
	long state;

	local_inc(&dc->state);
	ringtap_probe_count_nested_lost(dc);
	/*
	 * Nested probes may add entries during this loop. It still ends,
	 * because the backlog is bounded and its space is not reused before the
	 * reset.
	 */
	do {
		state = local_read(&dc->state);
		/*
		 * The compiler must not load entries before it loads the state.
		 * An NMI could add an entry in between, and stale bytes would
		 * be encoded. Pairs with the update of the state in
		 * add_to_backlog(). Both run on one CPU, so a compiler barrier
		 * is enough.
		 */
		barrier();
		while (done < DIRECT_BACKLOG(state)) {
			const struct backlog_entry *entry =
				(void *)(dc->scratch->backlog + done);

			write_any(dc, entry->event, entry->record, entry->size,
				  entry->time);
			done += backlog_entry_size(entry->size);
		}
	} while (local_cmpxchg(&dc->state, state, 0) != state);
	raw_local_irq_restore(irqflags);
}

/* Writes the first @size bytes of @call->record as an @event. */
static __always_inline void submit(struct ringtap_probe_call *call,
				   const struct ringtap_direct_event *event,
				   size_t size)
{
	struct ringtap_writer *writer = &call->dc->stream.writer;
	const struct ringtap_plan *plan = event->plan;
	u8 *out;

	if (unlikely(!call->is_owner)) {
		add_to_backlog(call, event, size);
	} else if (unlikely(!ringtap_fits_fast_path(plan, size) ||
			    !ringtap_writer_has_room(writer, event->fast_room) ||
			    !ringtap_writer_is_compact(writer, call->time))) {
		write_any(call->dc, event, call->record, size, call->time);
	} else {
		out = ringtap_writer_begin_compact(writer, plan->id, call->time);
		ringtap_writer_count(writer, plan->tags, call->time);
		out = ringtap_put_common(out, call->record);
		out = ringtap_put_fields_fast(out, plan, call->record);
		ringtap_writer_publish(writer, out);
	}
}

static noinline void submit_stack(struct ringtap_probe_call *call,
				  const struct ringtap_direct_event *stack,
				  size_t size)
{
	submit(call, stack, size);
}

/*
 * The kernel exports no test of whether a ring is on. But a ring that is off
 * refuses a reservation.
 */
static noinline bool ring_is_on(const struct ringtap_direct *direct)
{
	struct trace_buffer *buffer = ringtap_instance_buffer(direct->instance);
	struct ring_buffer_event *trial =
		ring_buffer_lock_reserve(buffer, sizeof(struct trace_entry));

	if (trial)
		ring_buffer_discard_commit(buffer, trial);
	return trial;
}

static __always_inline bool may_record(const struct ringtap_direct_event *event,
				       const struct ringtap_direct_cpu *dc)
{
	enum ringtap_cpu_mode mode = ringtap_cpu_mode(dc);

	return likely(mode == DIRECT_ON) ||
	       (mode == DIRECT_FOLLOWS_RING && ring_is_on(event->direct));
}

/**
 * ringtap_probe_begin() - start a general probe
 * @event: the probe's data
 * @other: a second task that the event is about, or NULL
 *
 * Context: any.
 * Return: NULL if the event is not to be recorded. Otherwise memory for a record
 *         of DIRECT_MAX_RECORD bytes, with its common fields filled in.
 *         Interrupts are then disabled until ringtap_probe_end().
 */
void *ringtap_probe_begin(const struct ringtap_direct_event *event,
			  const struct task_struct *other)
{
	struct ringtap_probe_call *call;
	struct ringtap_direct_cpu *dc;
	unsigned long irqflags;
	long state;

	raw_local_irq_save(irqflags);
	dc = raw_cpu_ptr(event->cpus);
	if (!may_record(event, dc) || ringtap_event_ignores_task(event, other)) {
		raw_local_irq_restore(irqflags);
		return NULL;
	}

	state = local_inc_return(&dc->state);
	call = dc->scratch->calls;
	if (unlikely(DIRECT_DEPTH(state) > DIRECT_MAX_DEPTH)) {
		local_inc(&dc->nested_lost);
		ringtap_probe_leave(dc, false, irqflags);
		return NULL;
	}
	if (unlikely(state != 1))
		call += DIRECT_DEPTH(state) - 1;

	call->dc = dc;
	call->event = event;
	call->irqflags = irqflags;
	call->is_owner = state == 1;
	/*
	 * The load of a stack's event from the lane must not pass this load, or
	 * it could return NULL. Pairs with the release in
	 * ringtap_direct_change_event().
	 */
	call->flags = smp_load_acquire(&event->flags);
	ringtap_event_put_common(call->record + RECORD_FLAGS, event, irqflags);
	compat_finish_entry(call->record);
	/* An event that its filter drops has no need of the time. */
	if (!(call->flags & RINGTAP_EVENT_FILTER))
		call->time = ringtap_event_time(event);
	return call->record;
}

/*
 * ftrace clears the flag or replaces the filter, and waits for all running probes
 * before it frees the old filter. So no lock is needed.
 */
static __always_inline bool passes_filter(struct ringtap_probe_call *call)
{
	const struct trace_event_file *file = call->event->file;

	if (unlikely(!(READ_ONCE(file->flags) & EVENT_FILE_FL_FILTERED)))
		return true;
	store_u16(call->record + RECORD_TYPE, file->event_call->event.type);
	return filter_match_preds(rcu_dereference_raw(file->filter),
				  call->record);
}

/* Each stack replaces the event's own fields in the record. */
static __always_inline void add_stacks(struct ringtap_probe_call *call)
{
	const struct ringtap_direct *direct = call->event->direct;
	u32 flags = call->flags;

	if (flags & RINGTAP_EVENT_KERNEL_STACK &&
	    !ringtap_event_is_hidden(direct->kernel_stack) &&
	    (!(flags & RINGTAP_EVENT_FILTER_STACK) || passes_filter(call)))
		submit_stack(call, direct->kernel_stack,
			     ringtap_save_kernel_stack(call->record));
	/*
	 * Reading the user stack can fault, which may be an event itself. As in
	 * ftrace, neither that event nor one in an NMI gets a user stack.
	 */
	if (flags & RINGTAP_EVENT_USER_STACK && call->is_owner && !in_nmi() &&
	    !ringtap_event_is_hidden(direct->user_stack))
		submit_stack(call, direct->user_stack,
			     ringtap_save_user_stack(call->record));
}

static __always_inline void leave(struct ringtap_probe_call *call)
{
	ringtap_probe_leave(call->dc, call->is_owner, call->irqflags);
}

static noinline void end_oversize(struct ringtap_probe_call *call)
{
	if (call->is_owner) {
		call->dc->stream.writer.lost++;
		call->dc->stream.writer.unencodable++;
	} else {
		local_inc(&call->dc->nested_lost);
	}
	leave(call);
}

static noinline void end_recorded(struct ringtap_probe_call *call, size_t size)
{
	submit(call, call->event, size);
	if (call->flags &
	    (RINGTAP_EVENT_KERNEL_STACK | RINGTAP_EVENT_USER_STACK))
		add_stacks(call);
	leave(call);
}

/* This is apart from end_recorded(), so that a dropped event saves fewer registers. */
static noinline void end_filtered(struct ringtap_probe_call *call, size_t size)
{
	if (!passes_filter(call)) {
		leave(call);
		return;
	}
	call->time = ringtap_event_time(call->event);
	end_recorded(call, size);
}

/**
 * ringtap_probe_end() - record the event, and end a general probe
 * @record: the result of ringtap_probe_begin()
 * @size: size of the record. If it is larger than DIRECT_MAX_RECORD, the record
 *        need not be filled in, and the event counts as lost.
 */
void ringtap_probe_end(void *record, size_t size)
{
	struct ringtap_probe_call *call = ringtap_probe_call_of(record);

	if (unlikely(size > DIRECT_MAX_RECORD))
		end_oversize(call);
	else if (call->flags & RINGTAP_EVENT_FILTER)
		end_filtered(call, size);
	else
		end_recorded(call, size);
}
