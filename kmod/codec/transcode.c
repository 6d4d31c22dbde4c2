// SPDX-License-Identifier: GPL-2.0-only
#include "encode.h"
#include "transcode.h"

#define FAST_HEAD_SIZE (RINGTAP_COMPACT_HEADER_SIZE + RINGTAP_COMMON_SIZE)

/* The caller has made room for one more in @selection->own_tids. */
void ringtap_selection_add_own(struct ringtap_selection *selection, u32 tid)
{
	selection->own_tids[selection->nr_own_tids++] = tid;
	selection->own_hints[tid % RINGTAP_OWN_HINTS] = true;
}

static __always_inline bool
may_be_own(const struct ringtap_selection *selection, u32 tid)
{
	return unlikely(selection->own_hints[tid % RINGTAP_OWN_HINTS]);
}

/*
 * Unlike set_event_notrace_pid, this keeps the interrupts that happen to land
 * on the recorder, and costs the scheduler nothing.
 */
static bool is_hidden(const struct ringtap_selection *selection,
		      const struct ringtap_plan *plan, const u8 *record)
{
	u32 tid = load_u32(record + RECORD_TID), i;

	if (!may_be_own(selection, tid))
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
static bool put_record(struct ringtap_writer *writer,
		       const struct ringtap_selection *selection,
		       const u8 *record, size_t size, u64 time)
{
	const struct ringtap_plan *plan;
	size_t room;
	u8 *out;

	plan = selection->plans[load_u16(record + RECORD_TYPE)];
	if (plan && is_hidden(selection, plan, record))
		return true;

	room = plan ? ringtap_event_room(plan, record, size) : 0;
	if (!room || !ringtap_writer_can_fit(writer, room)) {
		writer->lost++;
		writer->unencodable++;
		return true;
	}
	if (!ringtap_writer_has_room(writer, room))
		return false;

	out = ringtap_writer_begin(writer, plan->id, &time);
	out = ringtap_put_common(out, record);
	out = ringtap_put_fields(out, plan, record, size);
	ringtap_writer_commit(writer, plan, out, time);
	return true;
}

static __always_inline bool fits_fast_path(const struct ringtap_plan *plan,
					   size_t size)
{
	return likely(size >= plan->min_fixed_record) ||
	       (size && size == plan->empty_tail_size);
}

/* Newer kernels end a function's record with arguments, and mostly have none. */
static __always_inline u8 *
put_empty_tail_fields(u8 *out, const struct ringtap_plan *plan, const u8 *record)
{
	out = ringtap_put_chunks(out, record + RECORD_HEAD_SIZE,
				 plan->empty_tail_size - RECORD_HEAD_SIZE);
	store_u32(out, 0);
	return out + sizeof(u32);
}

/*
 * Takes records for as long as they are of the usual kind: short, of fixed size,
 * and not the recorder's. Nearly all of the ring lane's cost is in this loop.
 * Each time is a delta from one just written, so every header is compact.
 */
static noinline void put_records_fast(struct ringtap_writer *writer,
				      struct ringtap_page *page,
				      const struct ringtap_selection *selection)
{
	const u8 *pos = page->pos, *end;
	u8 *out = writer->pos;
	u64 time = page->time;
	/* An event takes at most twice its entry, so one test does for all. */
	size_t fits = (writer->end - out) / 2, left = page->end - pos;

	if (fits < left)
		left = fits;
	if (time != writer->time || left <= RINGTAP_OVERRUN)
		return;

	/* Up to here, the next entry and a record's head can be read too. */
	end = pos + left - RINGTAP_OVERRUN;
	for (;;) {
		const u8 *record = pos + sizeof(u32);
		u32 word = load_u32(pos);
		size_t size = ring_entry_type(word) * sizeof(u32);
		const struct ringtap_plan *plan;

		/* A shorter record than its head fails its plan's test below. */
		if (unlikely(size > RING_TYPE_MAX_DATA * sizeof(u32) ||
			     record + size > end))
			break;
		plan = selection->plans[load_u16(record + RECORD_TYPE)];
		if (unlikely(!plan || !fits_fast_path(plan, size) ||
			     may_be_own(selection,
					load_u32(record + RECORD_TID))))
			break;

		time += ring_entry_delta(word);
		pos = record + size;
		writer->nr_events++;
		writer->tags |= plan->tags;

		/* The header then covers the record's type, and leaves the rest. */
		store_u64(out + RINGTAP_COMPACT_HEADER_SIZE - RECORD_FLAGS,
			  load_u64(record));
		store_u16(out, plan->id);
		store_u32(out + sizeof(u16), (u32)time);
		if (likely(plan->flat_size))
			out = ringtap_put_chunks(out + FAST_HEAD_SIZE,
						 record + RECORD_HEAD_SIZE,
						 plan->flat_size);
		else if (unlikely(plan->empty_tail_size))
			out = put_empty_tail_fields(out + FAST_HEAD_SIZE, plan,
						    record);
		else
			out = ringtap_put_fixed_fields(out + FAST_HEAD_SIZE,
						       plan, record);
	}

	page->pos = pos;
	page->time = time;
	writer->time = time;
	/* Pairs with the acquire in committed_bytes() of stream.c. */
	smp_store_release(&writer->pos, out);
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
		       const struct ringtap_selection *selection, u64 *next_time)
{
	for (;;) {
		u32 nr_events = writer->nr_events;
		struct ringtap_page ahead;
		const u8 *record;
		size_t size;

		put_records_fast(writer, page, selection);
		page->nr_taken += writer->nr_events - nr_events;

		ahead = *page;
		record = ringtap_page_next(&ahead, &size);
		if (record &&
		    !put_record(writer, selection, record, size, ahead.time)) {
			*next_time = ahead.time;
			return false;
		}
		*page = ahead;
		if (!record)
			return true;
		page->nr_taken++;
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
 * Return: true if a counter fell. The ring was then cleared, which discards
 * events uncounted. Until something has been read, that leaves no sign.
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

/*
 * How many events other readers have taken from the ring. It follows the above,
 * with every page that was read added to @counted->taken.
 */
u64 ringtap_count_stolen(struct ringtap_ring_counters *counted)
{
	u64 taken = counted->taken;

	counted->taken = counted->read;
	return counted->read > taken ? counted->read - taken : 0;
}
