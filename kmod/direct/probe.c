// SPDX-License-Identifier: GPL-2.0-only
/* The parts of a probe that all events share. probe.h has the rules. */
#include "../codec/encode.h"
#include "context.h"
#include "probe.h"

const struct ringtap_probe ringtap_probes_end RINGTAP_PROBE_SECTION;

/* A record that a nested probe has left for the owner. */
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

/* Context: the stream's owner. */
void ringtap_probe_count_refused(struct ringtap_direct_cpu *dc)
{
	long refused = local_read(&dc->refused);

	local_sub(refused, &dc->refused);
	dc->stream.writer.lost += refused;
}

static noinline bool make_room(struct ringtap_direct_cpu *dc, size_t room,
			       u64 time)
{
	ringtap_probe_count_refused(dc);
	return ringtap_writer_can_fit(&dc->stream.writer, room) &&
	       ringtap_stream_next_packet(&dc->stream, time);
}

/* Context: the stream's owner. */
void ringtap_probe_write(struct ringtap_direct_cpu *dc,
			 const struct ringtap_direct_event *event,
			 const void *record, size_t size, u64 time)
{
	struct ringtap_writer *writer = &dc->stream.writer;
	const struct ringtap_plan *plan = event->plan;
	size_t room = ringtap_plan_room(plan, size) + event->context_size;
	u8 *out;

	if (unlikely(!ringtap_writer_has_room(writer, room)) &&
	    !make_room(dc, room, time))
		goto lost;

	out = ringtap_writer_begin(writer, plan->id, &time);
	out = ringtap_put_common(out, record);
	if (unlikely(event->context))
		out = ringtap_put_context(out, event->context);
	out = ringtap_put_fields(out, plan, record, size);
	if (unlikely(!out))
		goto lost;
	ringtap_writer_commit(writer, plan, out, time);
	return;

lost:
	writer->lost++;
}

/*
 * Only the second probe on a CPU may add to the backlog. It ends before the
 * owner goes on, so the owner never sees half an entry.
 */
void *ringtap_probe_reserve_rare(struct ringtap_direct_cpu *dc,
				 const struct ringtap_direct_event *event,
				 size_t size, u64 time, long state)
{
	size_t used = DIRECT_BACKLOG(state);
	struct backlog_entry *entry;

	if (DIRECT_DEPTH(state) != 2 || size > DIRECT_MAX_RECORD ||
	    used + backlog_entry_size(size) > DIRECT_BACKLOG_SIZE) {
		local_inc(&dc->refused);
		return NULL;
	}

	entry = (struct backlog_entry *)(dc->scratch->backlog + used);
	entry->event = event;
	entry->size = size;
	entry->time = time;
	local_add(backlog_entry_size(size) << DIRECT_DEPTH_BITS, &dc->state);
	return entry->record;
}

/* The caller is nested, or is the owner and has a backlog to write. */
void ringtap_probe_leave_rare(struct ringtap_direct_cpu *dc)
{
	long state = local_read(&dc->state);
	size_t done = 0;

	if (DIRECT_DEPTH(state) > 1) {
		/* The entry is whole before an NMI can add the next. */
		barrier();
		local_dec(&dc->state);
		return;
	}

	/* The backlog may grow meanwhile, but no further than its size. */
	do {
		state = local_read(&dc->state);
		/* Entries are read after the state that covers them. */
		barrier();
		while (done < DIRECT_BACKLOG(state)) {
			const struct backlog_entry *entry =
				(void *)(dc->scratch->backlog + done);

			ringtap_probe_write(dc, entry->event, entry->record,
					    entry->size, entry->time);
			done += backlog_entry_size(entry->size);
		}
	} while (local_cmpxchg(&dc->state, state, 0) != state);
}
