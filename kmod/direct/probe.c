// SPDX-License-Identifier: GPL-2.0-only
/* The parts of a probe that all events share. probe.h has the rules. */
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

/* Completes ringtap_probe_put_common() in an interrupt, or for a pinned task. */
void ringtap_probe_put_common_slow(u8 *out,
				   const struct ringtap_direct_event *event)
{
	unsigned int count = preempt_count();

	if (count & NMI_MASK)
		out[0] |= TRACE_FLAG_NMI;
	if (count & HARDIRQ_MASK)
		out[0] |= TRACE_FLAG_HARDIRQ;
	if (in_serving_softirq())
		out[0] |= TRACE_FLAG_SOFTIRQ;
	if (softirq_count() >> (SOFTIRQ_SHIFT + 1))
		out[0] |= TRACE_FLAG_BH_OFF;

	count &= PREEMPT_MASK;
	count = min(count, 0xfu) | min(migration_depth(current), 0xfu) << 4;
	out[1] = count - event->preempt_offset;
}

/* Context: the stream's owner. */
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

/* Context: the stream's owner. */
void ringtap_probe_write(struct ringtap_direct_cpu *dc,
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

/* A nested probe ends before the owner goes on, which so sees no half entry. */
static void *reserve_backlog(struct ringtap_direct_cpu *dc,
			     const struct ringtap_direct_event *event,
			     size_t size, u64 time)
{
	long claim = backlog_entry_size(size) << DIRECT_DEPTH_BITS;
	size_t end = DIRECT_BACKLOG(local_add_return(claim, &dc->state));
	struct backlog_entry *entry;

	if (end > DIRECT_BACKLOG_SIZE) {
		local_sub(claim, &dc->state);
		return NULL;
	}

	entry = (void *)(dc->scratch->backlog + end - backlog_entry_size(size));
	entry->event = event;
	entry->size = size;
	entry->time = time;
	return entry->record;
}

static void count_unencodable(struct ringtap_writer *writer)
{
	writer->lost++;
	writer->unencodable++;
}

/* Returns where to assign the record, with its head filled in; or NULL. */
void *ringtap_probe_reserve_general(struct ringtap_direct_cpu *dc,
				    const struct ringtap_direct_event *event,
				    size_t size, u64 time, bool is_owner,
				    unsigned long irqflags)
{
	u8 *record = NULL;

	if (size <= DIRECT_MAX_RECORD)
		record = is_owner ? dc->scratch->record :
				    reserve_backlog(dc, event, size, time);
	if (record)
		ringtap_probe_put_common(record + RECORD_FLAGS, event, irqflags);
	else if (is_owner)
		count_unencodable(&dc->stream.writer);
	else
		local_inc(&dc->nested_lost);
	return record;
}

/* Context: the owner, which has just left. It is the owner until this ends. */
void ringtap_probe_write_backlog(struct ringtap_direct_cpu *dc)
{
	size_t done = 0;
	long state;

	local_inc(&dc->state);
	ringtap_probe_count_nested_lost(dc);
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
