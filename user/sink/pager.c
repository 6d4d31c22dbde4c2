// SPDX-License-Identifier: GPL-2.0-only
#include "codec/page.h"
#include "sink/pager.h"

#define WORD sizeof(u32)
#define MAX_DELTA ((1u << RING_DELTA_BITS) - 1)

static u8 *entries(const struct pager *pager)
{
	return (u8 *)pager->pages.data + pager->page + sizeof(u64) +
	       pager->long_size;
}

static size_t capacity(const struct pager *pager)
{
	return pager->page_size - sizeof(u64) - pager->long_size;
}

static void store_long(const struct pager *pager, u8 *to, u64 value)
{
	if (pager->long_size == sizeof(u64))
		store_u64(to, value);
	else
		store_u32(to, min_u64(value, ~0u));
}

static void put_word(struct pager *pager, u32 word)
{
	store_u32(entries(pager) + pager->used, word);
	pager->used += WORD;
}

static void put_entry(struct pager *pager, u32 type, u32 delta)
{
	put_word(pager, RINGTAP_BIG_ENDIAN ? type << RING_DELTA_BITS | delta :
					     delta << RING_TYPE_BITS | type);
}

void pager_end_page(struct pager *pager)
{
	u64 commit = pager->used;

	if (!pager->used && !is_loss(pager->loss))
		return;
	if (is_loss(pager->loss))
		commit |= RING_COMMIT_MISSED;
	/* A count would be a lie beside a gap, and needs room after the data. */
	if (pager->loss.count && !pager->loss.gap &&
	    pager->used + pager->long_size <= capacity(pager)) {
		commit |= RING_COMMIT_COUNTED;
		store_long(pager, entries(pager) + pager->used,
			   pager->loss.count);
	}
	store_long(pager, entries(pager) - pager->long_size, commit);
	pager->used = 0;
	pager->loss = (struct loss){};
}

static void open_page(struct pager *pager, u64 time, struct loss loss)
{
	pager->page = pager->pages.size;
	buf_resize(&pager->pages, pager->page + pager->page_size);
	memset(pager->pages.data + pager->page, 0, pager->page_size);
	store_u64(pager->pages.data + pager->page, time);
	pager->time = time;
	pager->loss = loss;
}

/* Ends the open page, and marks @loss in pages that have no events. */
void pager_add_loss(struct pager *pager, u64 time, struct loss loss)
{
	pager_end_page(pager);
	if (loss.count)
		open_page(pager, time, (struct loss){ .count = loss.count });
	pager_end_page(pager);
	if (loss.gap)
		open_page(pager, time, (struct loss){ .gap = true });
	pager_end_page(pager);
}

static bool fits_open_page(const struct pager *pager, u64 time, size_t size)
{
	u64 delta = time - pager->time;

	if (delta > MAX_DELTA)
		size += 2 * WORD;
	if (pager->loss.count)
		size += pager->long_size;
	return pager->used && !(delta >> RING_TIME_BITS) &&
	       pager->used + size <= capacity(pager);
}

/* @loss came just before the record. Returns false if no page can hold it. */
bool pager_add(struct pager *pager, u64 time, const void *record, size_t size,
	       struct loss loss)
{
	size_t padded = (size + WORD - 1) & ~(WORD - 1);
	bool is_long = padded > RING_TYPE_MAX_DATA * WORD;
	size_t entry_size = padded + (is_long ? 2 : 1) * WORD;
	u64 delta;

	if (entry_size > capacity(pager))
		return false;
	/* A page's mark has a count or has none, so this takes two. */
	if (loss.count && loss.gap)
		pager_add_loss(pager, time,
			       (struct loss){ .count = loss.count });
	if (is_loss(loss) || !fits_open_page(pager, time, entry_size)) {
		pager_end_page(pager);
		open_page(pager, time, loss);
	}

	delta = time - pager->time;
	pager->time = time;
	if (delta > MAX_DELTA) {
		put_entry(pager, RING_TYPE_TIME_EXTEND, delta & MAX_DELTA);
		put_word(pager, delta >> RING_DELTA_BITS);
		delta = 0;
	}
	put_entry(pager, is_long ? RING_TYPE_LONG_DATA : padded / WORD, delta);
	if (is_long)
		put_word(pager, padded + WORD);
	memcpy(entries(pager) + pager->used, record, size);
	pager->used += padded;
	return true;
}
