/* SPDX-License-Identifier: GPL-2.0-only */
/* Reads the records of one ftrace ring buffer page (a "sub-buffer"). */
#ifndef RINGTAP_CODEC_PAGE_H
#define RINGTAP_CODEC_PAGE_H

#include "base.h"

/* Each entry starts with a 32-bit word: a type or length, and a time delta. */
#define RING_TYPE_BITS 5
#define RING_DELTA_BITS 27
#define RING_TYPE_LONG_DATA 0
#define RING_TYPE_MAX_DATA 28
#define RING_TYPE_PADDING 29
#define RING_TYPE_TIME_EXTEND 30
#define RING_TYPE_TIME_STAMP 31
#define RING_TIME_BITS 59

/* Bits of a page's commit word. */
#define RING_COMMIT_SIZE ((1u << 27) - 1)
#define RING_COMMIT_MISSED BIT(31)
#define RING_COMMIT_COUNTED BIT(30)

/**
 * struct ringtap_page - a read position in a ring buffer page
 * @pos: the next entry
 * @end: end of the entries
 * @spare: how many bytes after @end may be read too
 * @time: timestamp of the entry before @pos
 * @missed: events were overwritten just before this page
 * @nr_missed: number of those events; 0 if the page had no room to store it
 * @nr_taken: number of records that ringtap_transcode() has consumed
 * @damaged: an entry was malformed, so the rest of the page was skipped
 */
struct ringtap_page {
	const u8 *pos;
	const u8 *end;
	size_t spare;
	u64 time;
	bool missed;
	u64 nr_missed;
	u32 nr_taken;
	bool damaged;
};

bool ringtap_page_load(struct ringtap_page *page, const void *data, size_t size,
		       size_t long_size);
const u8 *ringtap_page_next(struct ringtap_page *page, size_t *size);

static __always_inline u32 ring_entry_type(u32 word)
{
	return RINGTAP_BIG_ENDIAN ? word >> RING_DELTA_BITS :
				    word & ((1u << RING_TYPE_BITS) - 1);
}

static __always_inline u32 ring_entry_delta(u32 word)
{
	return RINGTAP_BIG_ENDIAN ? word & ((1u << RING_DELTA_BITS) - 1) :
				    word >> RING_TYPE_BITS;
}

/*
 * Returns true if @type is a record length in 32-bit words, and that length is
 * enough for the common fields (2 words).
 */
static __always_inline bool ring_type_is_length(u32 type)
{
	return type - 2 <= RING_TYPE_MAX_DATA - 2;
}

#endif /* RINGTAP_CODEC_PAGE_H */
