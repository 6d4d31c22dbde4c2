// SPDX-License-Identifier: GPL-2.0-only
#include "page.h"

static u64 load_long(const u8 *from, size_t long_size)
{
	return long_size == sizeof(u64) ? load_u64(from) : load_u32(from);
}

/**
 * ringtap_page_load() - start reading a page
 * @page: the read position to initialise
 * @data: the contents of the page, which are not trusted
 * @size: size of @data in bytes
 * @long_size: size of a long in the kernel that wrote the page
 *
 * Return: false if the page is too short for its header, or for the length that
 *         the header gives. @page is then empty and marked as damaged.
 */
bool ringtap_page_load(struct ringtap_page *page, const void *data, size_t size,
		       size_t long_size)
{
	const size_t header_size = sizeof(u64) + long_size;
	size_t used;
	u32 commit;

	*page = (struct ringtap_page){ .damaged = true };
	if (size < header_size)
		return false;

	commit = (u32)load_long((const u8 *)data + sizeof(u64), long_size);
	used = commit & RING_COMMIT_SIZE;
	if (used > size - header_size)
		return false;

	page->damaged = false;
	page->time = load_u64(data);
	page->pos = (const u8 *)data + header_size;
	/*
	 * Round down to 32-bit words, so that pos != end means a word is left.
	 */
	page->end = page->pos + (used & ~(sizeof(u32) - 1));
	page->spare = (const u8 *)data + size - page->end;
	page->missed = commit & RING_COMMIT_MISSED;
	if (page->missed && commit & RING_COMMIT_COUNTED &&
	    used + long_size <= size - header_size)
		page->nr_missed = load_long(page->pos + used, long_size);
	return true;
}

/*
 * An absolute timestamp entry has only the low RING_TIME_BITS bits. Take the
 * top bits from the previous timestamp, and allow for a wrap of the low bits.
 */
static u64 complete_time(u64 low, u64 before)
{
	const u64 wrap = 1ull << RING_TIME_BITS;
	u64 time = low | (before & ~(wrap - 1));

	return time < before && before - time > wrap / 2 ? time + wrap : time;
}

/**
 * ringtap_page_next() - get the next record and advance past it
 * @page: the read position
 * @size: receives the record's length, which is at least RECORD_HEAD_SIZE
 *
 * Return: the record, or NULL at the end of the page or at a damaged entry.
 */
const u8 *ringtap_page_next(struct ringtap_page *page, size_t *size)
{
	while (page->pos != page->end) {
		const u8 *entry = page->pos;

		size_t left = page->end - entry - sizeof(u32);
		u32 type = ring_entry_type(load_u32(entry));
		u32 delta = ring_entry_delta(load_u32(entry));
		u64 second;

		if (ring_type_is_length(type)) {
			*size = type * sizeof(u32);
			if (*size > left)
				goto damaged;
			page->time += delta;
			page->pos += sizeof(u32) + *size;
			return entry + sizeof(u32);
		}
		if (type == RING_TYPE_PADDING && !delta)
			break;
		if (!left)
			goto damaged;

		second = load_u32(entry + sizeof(u32));
		page->pos += 2 * sizeof(u32);
		if (type == RING_TYPE_TIME_EXTEND) {
			page->time += second << RING_DELTA_BITS | delta;
			continue;
		}
		if (type == RING_TYPE_TIME_STAMP) {
			page->time = complete_time(second << RING_DELTA_BITS |
							   delta,
						   page->time);
			continue;
		}

		/*
		 * Padding at the end of a page may extend past the committed
		 * data.
		 */
		if (type == RING_TYPE_PADDING && second > left)
			break;
		if (second > left || second % sizeof(u32) || !second)
			goto damaged;

		/*
		 * Add the delta even for padding. It can be a discarded record,
		 * and the next entry's delta is relative to that record's
		 * timestamp.
		 */
		page->time += delta;
		page->pos = entry + sizeof(u32) + second;
		if (type == RING_TYPE_PADDING)
			continue;

		*size = second - sizeof(u32);
		if (type != RING_TYPE_LONG_DATA || *size < RECORD_HEAD_SIZE)
			goto damaged;
		return entry + 2 * sizeof(u32);
	}
	page->pos = page->end;
	return NULL;

damaged:
	page->damaged = true;
	page->pos = page->end;
	return NULL;
}
