// SPDX-License-Identifier: GPL-2.0-only
#include "encode.h"
#include "transcode.h"

#define FAST_HEAD_SIZE (RINGTAP_COMPACT_HEADER_SIZE + RINGTAP_COMMON_SIZE)

/* The caller must ensure that @selection->own_tids has room for one more id. */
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
 * Returns true if the recorder itself raised this event, and the event is to be
 * dropped. Unlike set_event_notrace_pid, this keeps events from interrupts that
 * hit a recorder thread, and adds no cost to the scheduler.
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

/*
 * Encodes, drops or counts as lost one record. Returns false if the record does
 * not fit in the open packet, and must be retried in a new one.
 */
static bool put_record(struct ringtap_writer *writer,
		       const struct ringtap_selection *selection,
		       const u8 *record, size_t size, u64 time)
{
	u16 type = load_u16(record + RECORD_TYPE);
	const struct ringtap_plan *plan = selection->plans[type];
	size_t room;
	u8 *out;

	if (plan ? is_hidden(selection, plan, record) :
		   selection->is_skipped[type])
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
	if (plan->has_cgroup) {
		store_u64(out,
			  selection->find_cgroup(selection->cgroups,
						 writer->next.cpu_id,
						 load_u32(record + RECORD_TID),
						 time));
		out += sizeof(u64);
	}
	out = ringtap_put_fields(out, plan, record, size);
	ringtap_writer_commit(writer, plan, out, time);
	return true;
}

static __always_inline const struct ringtap_plan *
plan_of(const struct ringtap_selection *selection, const u8 *record)
{
	return selection->plans[load_u16(record + RECORD_TYPE)];
}

/*
 * Checks an entry of the type @words that is not one of its plan's short sizes.
 * If it is a long record that suits the fast path, moves *@record to its start
 * and returns its end. Otherwise returns NULL.
 */
static __always_inline const u8 *
find_other_record(const struct ringtap_selection *selection, const u8 **record,
		  u32 words, const u8 *end)
{
	const struct ringtap_plan *plan;
	size_t size;

	if (words != RING_TYPE_LONG_DATA || *record + sizeof(u32) > end)
		return NULL;
	size = (size_t)load_u32(*record) - sizeof(u32);
	*record += sizeof(u32);
	if (size > (size_t)(end - *record) || size % sizeof(u32))
		return NULL;
	plan = plan_of(selection, *record);
	return plan && ringtap_fits_fast_path(plan, size) ? *record + size :
							    NULL;
}

/*
 * The fast path, where the ring lane spends nearly all its time. It encodes
 * records as long as they have a fixed size and are not from the
 * recorder, and leaves any other entry to put_record(). Each timestamp is a
 * small delta from the event just written, so every header is compact.
 */
static noinline void put_records_fast(struct ringtap_writer *writer,
				      struct ringtap_page *page,
				      const struct ringtap_selection *selection)
{
	const u8 *pos = page->pos, *end;
	u8 *out = writer->pos;
	u64 time = page->time;
	/*
	 * An event is at most twice the size of its ring entry. Limiting the
	 * input to half the free space therefore saves a space check per event.
	 */
	size_t fits = (writer->end - out) / 2,
	       left = page->end - pos + page->spare;
	u32 nr_events = 0, tags = 0;

	if (fits < left)
		left = fits;
	/* The first event's header must be compact after any delta. */
	if ((time - writer->time) >> 31 || left <= RINGTAP_OVERRUN)
		return;

	/*
	 * Stop RINGTAP_OVERRUN bytes before the end of the memory. The loop reads the next
	 * entry's first word and type without a check, and the copies read past a
	 * record.
	 */
	end = pos + left - RINGTAP_OVERRUN;
	if (end > page->end)
		end = page->end;
	for (;;) {
		const u8 *record = pos + sizeof(u32), *next;
		u32 word = load_u32(pos), words = ring_entry_type(word);
		const struct ringtap_plan *plan = plan_of(selection, record);

		if (likely(plan && words - plan->min_short_words <
					   plan->nr_short_sizes)) {
			next = record + words * sizeof(u32);
		} else {
			next = find_other_record(selection, &record, words, end);
			if (!next)
				break;
			plan = plan_of(selection, record);
		}
		if (unlikely(next > end ||
			     may_be_own(selection,
					load_u32(record + RECORD_TID))))
			break;

		time += ring_entry_delta(word);
		pos = next;
		nr_events++;
		tags |= plan->tags;

		/*
		 * Copy all common fields with one store. The event header then
		 * overwrites the record's type, which CTF does not need.
		 */
		store_u64(out + RINGTAP_COMPACT_HEADER_SIZE - RECORD_FLAGS,
			  load_u64(record));
		store_u16(out, plan->id);
		store_u32(out + sizeof(u16), (u32)time);
		out = ringtap_put_fields_fast(out + FAST_HEAD_SIZE, plan,
					      record);
	}

	if (!nr_events)
		return;
	page->pos = pos;
	page->time = time;
	page->nr_taken += nr_events;
	writer->time = time;
	writer->nr_events += nr_events;
	writer->tags |= tags;
	/*
	 * The events must be visible before pos is, or a live reader could
	 * consume incomplete events. Pairs with the acquire in
	 * committed_bytes() in stream.c.
	 */
	smp_store_release(&writer->pos, out);
}

/**
 * ringtap_transcode() - encode the rest of a page into the open packet
 * @writer: the stream's writer, which need not have a packet open
 * @page: the read position, which is advanced past the consumed records
 * @selection: the plans. A record counts as lost if it has no plan or does not
 *             match its plan.
 * @next_time: if the result is false, receives the timestamp of the record that
 *             did not fit
 *
 * Return: true at the end of the page. On false, the caller must open a new
 *         packet and call again.
 */
bool ringtap_transcode(struct ringtap_writer *writer, struct ringtap_page *page,
		       const struct ringtap_selection *selection, u64 *next_time)
{
	for (;;) {
		struct ringtap_page ahead;
		const u8 *record;
		size_t size;

		put_records_fast(writer, page, selection);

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
 * ringtap_count_ring_loss() - count the events that a ring lost before a page
 * @counted: the counter values that are already accounted for; updated
 * @now: the ring's counters, read after @page was read
 * @page: the page that was just read, or NULL if the ring is empty
 * @lost: receives the number of lost events
 *
 * The counters give the exact total, and the missed-events flag of a page shows
 * where in the stream events were overwritten.
 *
 * Return: true if a counter has decreased. The ring was then cleared, and an
 *         unknown number of events was lost. Clearing cannot be detected while
 *         all counters are still 0.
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

	/*
	 * Count only the events that were overwritten before this page. Those
	 * overwritten since the page was read belong to a later page.
	 */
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
 * Returns how many events other readers have consumed from the ring since the
 * last call. Call ringtap_count_ring_loss() first, and add the records of every
 * page that was read to @counted->taken.
 */
u64 ringtap_count_stolen(struct ringtap_ring_counters *counted)
{
	u64 taken = counted->taken;

	counted->taken = counted->read;
	return counted->read > taken ? counted->read - taken : 0;
}
