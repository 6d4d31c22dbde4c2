// SPDX-License-Identifier: GPL-2.0-only
#include "codec/page.h"
#include "format/dat/page_writer.h"

#define WORD sizeof(u32)
#define MAX_DELTA ((1u << RING_DELTA_BITS) - 1)

static u8 *entries(const struct page_writer *writer)
{
	return (u8 *)writer->buf.data + writer->page + sizeof(u64) +
	       writer->long_size;
}

static size_t capacity(const struct page_writer *writer)
{
	return writer->page_size - sizeof(u64) - writer->long_size;
}

static void store_long(const struct page_writer *writer, u8 *to, u64 value)
{
	if (writer->long_size == sizeof(u64))
		store_u64(to, value);
	else
		store_u32(to, min_u64(value, ~0u));
}

static void put_word(struct page_writer *writer, u32 word)
{
	store_u32(entries(writer) + writer->used, word);
	writer->used += WORD;
}

static void put_entry(struct page_writer *writer, u32 type, u32 delta)
{
	put_word(writer, RINGTAP_BIG_ENDIAN ? type << RING_DELTA_BITS | delta :
					      delta << RING_TYPE_BITS | type);
}

void page_writer_end_page(struct page_writer *writer)
{
	u64 commit = writer->used;

	if (!writer->used && !is_loss(writer->loss))
		return;
	if (is_loss(writer->loss))
		commit |= RING_COMMIT_MISSED;
	/*
	 * Store the count only if it is exact, which it is not with a gap, and
	 * if there is room for it after the data.
	 */
	if (writer->loss.count && !writer->loss.gap &&
	    writer->used + writer->long_size <= capacity(writer)) {
		commit |= RING_COMMIT_COUNTED;
		store_long(writer, entries(writer) + writer->used,
			   writer->loss.count);
	}
	store_long(writer, entries(writer) - writer->long_size, commit);
	writer->used = 0;
	writer->loss = (struct loss){};
}

static void open_page(struct page_writer *writer, u64 time, struct loss loss)
{
	writer->page = writer->buf.size;
	buf_resize(&writer->buf, writer->page + writer->page_size);
	memset(writer->buf.data + writer->page, 0, writer->page_size);
	store_u64(writer->buf.data + writer->page, time);
	writer->time = time;
	writer->loss = loss;
}

/* Ends the open page, and marks @loss in pages that have no events. */
void page_writer_add_loss(struct page_writer *writer, u64 time,
			  struct loss loss)
{
	page_writer_end_page(writer);
	if (loss.count)
		open_page(writer, time, (struct loss){ .count = loss.count });
	page_writer_end_page(writer);
	if (loss.gap)
		open_page(writer, time, (struct loss){ .gap = true });
	page_writer_end_page(writer);
}

static bool fits_open_page(const struct page_writer *writer, u64 time,
			   size_t size)
{
	u64 delta = time - writer->time;

	if (delta > MAX_DELTA)
		size += 2 * WORD;
	if (writer->loss.count)
		size += writer->long_size;
	return writer->used && !(delta >> RING_TIME_BITS) &&
	       writer->used + size <= capacity(writer);
}

/*
 * Adds a record. @loss is the loss just before it. Returns the copy of the
 * record, or NULL if it is too large for a page.
 */
u8 *page_writer_add(struct page_writer *writer, u64 time, const void *record,
		    size_t size, struct loss loss)
{
	size_t padded = (size + WORD - 1) & ~(WORD - 1);
	bool is_long = padded > RING_TYPE_MAX_DATA * WORD;
	size_t entry_size = padded + (is_long ? 2 : 1) * WORD;
	u64 delta;

	if (entry_size > capacity(writer))
		return NULL;
	/*
	 * A page can mark a counted loss or a gap, but not both, so the count
	 * gets an empty page of its own.
	 */
	if (loss.count && loss.gap)
		page_writer_add_loss(writer, time,
				     (struct loss){ .count = loss.count });
	if (is_loss(loss) || !fits_open_page(writer, time, entry_size)) {
		page_writer_end_page(writer);
		open_page(writer, time, loss);
	}

	delta = time - writer->time;
	writer->time = time;
	if (delta > MAX_DELTA) {
		put_entry(writer, RING_TYPE_TIME_EXTEND, delta & MAX_DELTA);
		put_word(writer, delta >> RING_DELTA_BITS);
		delta = 0;
	}
	put_entry(writer, is_long ? RING_TYPE_LONG_DATA : padded / WORD, delta);
	if (is_long)
		put_word(writer, padded + WORD);
	writer->used += padded;
	return memcpy(entries(writer) + writer->used - padded, record, size);
}
