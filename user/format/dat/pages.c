// SPDX-License-Identifier: GPL-2.0-only
#include "format/dat/pages.h"

#define READ_STEP (64 * KIB)
#define MAX_CHUNK_SIZE (128 * MIB)

void dat_pages_init(struct dat_pages *pages, struct dat_file *file,
		    const struct dat_extent *extent)
{
	*pages = (struct dat_pages){
		.extent = *extent,
		.in = scan_file(file, min_u64(extent->offset, file->size)),
	};
	/* trace-cmd's size does not include the leading count of chunks. */
	pages->in.end = min_u64(
		file->size, pages->in.offset + extent->size +
				    (extent->is_compressed ? sizeof(u32) : 0));
}

static bool has_more(struct dat_pages *pages)
{
	if (!pages->extent.is_compressed)
		return !pages->in.fault && pages->in.offset < pages->in.end;
	if (!pages->has_chunk_count)
		pages->nr_chunks = take_number(&pages->in, sizeof(u32));
	pages->has_chunk_count = true;
	return pages->nr_chunks;
}

/*
 * Reads more pages. A compressed chunk may end inside a page, so the new data
 * is appended to the unused rest of the previous block.
 */
static void take_block(struct dat_pages *pages)
{
	struct scanner *in = &pages->in;
	struct buf *block = &pages->block;

	if (pages->used)
		memmove(block->data, block->data + pages->used,
			block->size - pages->used);
	buf_resize(block, block->size - pages->used);
	pages->used = 0;
	pages->block_offset = in->offset;

	if (pages->extent.is_compressed) {
		pages->nr_chunks--;
		take_compressed(
			in,
			min_u64(MAX_CHUNK_SIZE,
				DAT_MAX_BUFFERED / in->file->extents.count),
			block);
		return;
	}
	buf_resize(block, min_u64(in->end - in->offset,
				  max_u64(READ_STEP, pages->extent.page_size)));
	take(in, block->data, block->size);
}

/*
 * Reports a fault and marks a gap. Reading continues with the next chunk if
 * only this chunk's compressed data is bad, and otherwise ends.
 */
static int skip_fault(struct dat_pages *pages)
{
	struct scanner *in = &pages->in;
	bool can_continue = in->origin > in->offset;

	if ((can_continue || !pages->extent.is_truncated) && scan_damage(in))
		return -1;
	pages->gap = true;
	buf_resize(&pages->block, 0);
	if (can_continue) {
		in->offset = in->origin;
		in->fault = NULL;
	} else {
		pages->nr_chunks = 0;
	}
	return 0;
}

/*
 * Returns 1 for a page, 0 after the last page, or -1 on error. The last page
 * may be shorter than the page size.
 */
int dat_pages_next(struct dat_pages *pages, u8 **page, size_t *size)
{
	struct scanner *in = &pages->in;

	while (!dat_pages_block_has_page(pages) && has_more(pages)) {
		take_block(pages);
		if ((in->fault && skip_fault(pages)) ||
		    input_advance(&in->file->input,
				  in->offset - pages->block_offset))
			return -1;
	}
	if (pages->used == pages->block.size) {
		buf_free(&pages->block);
		pages->used = 0;
		pages->gap |= pages->extent.is_truncated;
		pages->extent.is_truncated = false;
		return 0;
	}

	*page = (u8 *)pages->block.data + pages->used;
	*size = min_u64(pages->extent.page_size,
			pages->block.size - pages->used);
	pages->place = pages->block_offset +
		       (pages->extent.is_compressed ? 0 : pages->used);
	pages->used += *size;
	return 1;
}

/* Returns the size of the pages in @extent, without decompressing them. */
u64 dat_pages_plain_size(struct dat_file *file, const struct dat_extent *extent)
{
	struct dat_pages pages;
	u64 size = 0;

	if (!extent->is_compressed || !extent->size)
		return extent->size;
	dat_pages_init(&pages, file, extent);
	for (; has_more(&pages) && !pages.in.fault; pages.nr_chunks--) {
		u64 packed_size = take_number(&pages.in, sizeof(u32));

		size += take_number(&pages.in, sizeof(u32));
		pages.in.offset = min_u64(pages.in.offset + packed_size,
					  pages.in.end);
	}
	return size;
}
