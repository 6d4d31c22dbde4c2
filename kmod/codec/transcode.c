// SPDX-License-Identifier: GPL-2.0-only
#include "encode.h"
#include "transcode.h"

/* The caller has made room for one more in @selection->own_tids. */
void ringtap_selection_add_own(struct ringtap_selection *selection, u32 tid)
{
	u32 first = tid, last = tid, i;

	selection->own_tids[selection->nr_own_tids++] = tid;
	for (i = 0; i < selection->nr_own_tids; i++) {
		if (selection->own_tids[i] < first)
			first = selection->own_tids[i];
		if (selection->own_tids[i] > last)
			last = selection->own_tids[i];
	}
	selection->own_first = first;
	selection->own_span = last - first + 1;
}

/*
 * Unlike set_event_notrace_pid, this keeps the interrupts that happen to land
 * on the recorder, and costs the scheduler nothing.
 */
static __always_inline bool is_hidden(const struct ringtap_selection *selection,
				      const struct ringtap_plan *plan,
				      const u8 *record)
{
	u32 tid = load_u32(record + RECORD_TID), i;

	if (likely(tid - selection->own_first >= selection->own_span))
		return false;
	if (!(plan->flags & RINGTAP_EVENT_HIDE_OWN) ||
	    record[RECORD_FLAGS] & RECORD_IN_INTERRUPT)
		return false;

	for (i = 0; i < selection->nr_own_tids; i++)
		if (selection->own_tids[i] == tid)
			return true;
	return false;
}

/* Returns false if the record needs a new packet. */
static __always_inline bool put_record(
	struct ringtap_writer *writer,
	const struct ringtap_selection *selection, const u8 *record,
	size_t size, u64 time)
{
	const struct ringtap_plan *plan;
	size_t room;
	u8 *out;

	plan = ringtap_selection_plan(selection,
				      load_u16(record + RECORD_TYPE));
	if (unlikely(!plan))
		goto lost;
	if (is_hidden(selection, plan, record))
		return true;

	room = ringtap_plan_room(plan, size);
	if (unlikely(!ringtap_writer_has_room(writer, room))) {
		if (ringtap_writer_can_fit(writer, room))
			return false;
		goto lost;
	}

	out = ringtap_writer_begin(writer, plan->id, &time);
	out = ringtap_put_common(out, record);
	out = ringtap_put_fields(out, plan, record, size);
	if (unlikely(!out))
		goto lost;
	ringtap_writer_commit(writer, plan, out, time);
	return true;

lost:
	writer->lost++;
	return true;
}

/**
 * ringtap_transcode() - write the rest of a page to the open packet
 * @writer: the stream; it need not have a packet open
 * @page: moves past what is done
 * @selection: the plans. A record that has none, or defies it, counts as lost.
 * @next_time: on false, gets the time of the record that did not fit
 *
 * Return: true at the end of the page; false to be called with a new packet.
 */
bool ringtap_transcode(struct ringtap_writer *writer, struct ringtap_page *page,
		       const struct ringtap_selection *selection,
		       u64 *next_time)
{
	const u8 *const end = page->end;
	const u8 *pos = page->pos;
	u64 time = page->time;

	for (;;) {
		size_t size, rare_size;
		const u8 *record;

		/* Where to resume if the record does not fit. */
		page->pos = pos;
		page->time = time;

		record = ringtap_page_next_short(&pos, end, &time, &size);
		if (unlikely(!record)) {
			struct ringtap_page ahead = *page;

			record = ringtap_page_next_rare(&ahead, &rare_size);
			if (!record) {
				*page = ahead;
				return true;
			}
			pos = ahead.pos;
			time = ahead.time;
			size = rare_size;
		}

		if (unlikely(!put_record(writer, selection, record, size,
					 time))) {
			*next_time = time;
			return false;
		}
	}
}

/**
 * ringtap_count_ring_loss() - find what a ring lost before a page
 * @counted: what has been accounted for; brought up to date
 * @now: the ring's counters, taken after @page was read
 * @page: the page just read, or NULL if the ring is empty
 * @lost: gets the count
 *
 * The counters have the right total, and the marks in pages the right place.
 *
 * Return: true if the ring was cleared, which discards events uncounted.
 */
bool ringtap_count_ring_loss(struct ringtap_ring_counters *counted,
			     const struct ringtap_ring_counters *now,
			     const struct ringtap_page *page, u64 *lost)
{
	bool cleared = now->read < counted->read ||
		       now->overrun < counted->overrun ||
		       now->dropped < counted->dropped;
	u64 overrun;

	if (cleared)
		*counted = (struct ringtap_ring_counters){};

	/* What was overwritten since the read belongs to a later page. */
	overrun = now->overrun - counted->overrun;
	if (page && !page->missed)
		overrun = 0;
	else if (page && page->nr_missed && page->nr_missed < overrun)
		overrun = page->nr_missed;

	*lost = overrun + now->dropped - counted->dropped;
	counted->overrun += overrun;
	counted->dropped = now->dropped;
	counted->read = now->read;
	return cleared;
}
