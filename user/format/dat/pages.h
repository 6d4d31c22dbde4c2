/* SPDX-License-Identifier: GPL-2.0-only */
/* Yields the pages of one CPU of a trace.dat, decompressed. */
#ifndef RINGTAP_FORMAT_DAT_PAGES_H
#define RINGTAP_FORMAT_DAT_PAGES_H

#include "format/dat/file.h"

/**
 * struct dat_pages - a place among them
 * @extent: where they are
 * @in: what has not been read of that
 * @nr_chunks: that are left, if they are compressed
 * @has_begun: that count has been read
 * @block: pages that have been read
 * @block_offset: where in the file those came from
 * @used: how much of @block has been yielded
 * @place: the offset to speak of for the last page
 * @gap: pages were stepped over; for the caller to clear
 */
struct dat_pages {
	struct dat_extent extent;
	struct scanner in;
	u32 nr_chunks;
	bool has_begun;
	struct buf block;
	u64 block_offset;
	size_t used;
	u64 place;
	bool gap;
};

void dat_pages_init(struct dat_pages *pages, struct dat_file *file,
		    const struct dat_extent *extent);
int dat_pages_next(struct dat_pages *pages, u8 **page, size_t *size);

#endif /* RINGTAP_FORMAT_DAT_PAGES_H */
