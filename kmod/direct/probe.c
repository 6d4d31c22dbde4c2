// SPDX-License-Identifier: GPL-2.0-only
/* The out-of-line code that all probes share. See probe.h for the design. */
#include "context.h"
#include "probe.h"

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
 * The slow path of ringtap_probe_put_common(). It adds the interrupt flags and
 * the migration-disable depth to the two bytes at @out.
 */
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

/*
 * Reserves a backlog entry for a nested probe, and returns its record, or NULL
 * if the backlog is full. No commit is needed: the nested probe returns before
 * the owner continues, so the owner never sees a partial entry.
 */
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

/*
 * Returns memory for a record of @size bytes, with the common fields filled in.
 * If there is no room, counts the event as lost and returns NULL.
 */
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

/*
 * Encodes the records that nested probes have left. The owner calls this after
 * it has decremented the depth. The backlog keeps dc->state non-zero, so no
 * other probe can become the owner until this function resets the state.
 */
void ringtap_probe_write_backlog(struct ringtap_direct_cpu *dc)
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
		 * reserve_backlog(). Both run on one CPU, so a compiler barrier
		 * is enough.
		 */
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
