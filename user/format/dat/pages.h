/* SPDX-License-Identifier: GPL-2.0-only */
/* Reads and decompresses the pages of one CPU of a trace.dat. */
#ifndef RINGTAP_FORMAT_DAT_PAGES_H
#define RINGTAP_FORMAT_DAT_PAGES_H

#include "format/dat/file.h"

/**
 * struct dat_pages - a read position in one CPU's pages
 * @extent: the range of the file that holds the pages
 * @in: the unread part of @extent
 * @nr_chunks: the number of unread chunks, if the pages are compressed
 * @has_chunk_count: @nr_chunks has been read from the file
 * @block: the pages that have been read
 * @block_offset: the file offset that @block came from
 * @used: the number of bytes of @block that have been returned
 * @place: the file offset of the last page returned, for messages
 * @gap: pages were skipped. The caller clears this.
 */
struct dat_pages {
	struct dat_extent extent;
	struct scanner in;
	u32 nr_chunks;
	bool has_chunk_count;
	struct buf block;
	u64 block_offset;
	size_t used;
	u64 place;
	bool gap;
};

void dat_pages_init(struct dat_pages *pages, struct dat_file *file,
		    const struct dat_extent *extent);
int dat_pages_next(struct dat_pages *pages, u8 **page, size_t *size);
u64 dat_pages_plain_size(struct dat_file *file,
			 const struct dat_extent *extent);

/* If this is false, dat_pages_next() invalidates the pages that it has returned. */
static inline bool dat_pages_block_has_page(const struct dat_pages *pages)
{
	return pages->block.size - pages->used >= pages->extent.page_size;
}

#endif /* RINGTAP_FORMAT_DAT_PAGES_H */
