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
	/* trace-cmd leaves the count of chunks out of the size. */
	pages->in.end = min_u64(
		file->size, pages->in.offset + extent->size +
				    (extent->is_compressed ? sizeof(u32) : 0));
}

static bool has_more(struct dat_pages *pages)
{
	if (!pages->extent.is_compressed)
		return !pages->in.fault && pages->in.offset < pages->in.end;
	if (!pages->has_begun)
		pages->nr_chunks = take_number(&pages->in, sizeof(u32));
	pages->has_begun = true;
	return pages->nr_chunks;
}

/* A chunk may end inside a page, so this adds to what is left of the last. */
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

/* After a chunk that does not decompress, the next may. */
static int step_over_fault(struct dat_pages *pages)
{
	struct scanner *in = &pages->in;
	bool can_go_on = in->origin > in->offset;

	if ((can_go_on || !pages->extent.is_cut) && scan_damage(in))
		return -1;
	pages->gap = true;
	buf_resize(&pages->block, 0);
	if (can_go_on) {
		in->offset = in->origin;
		in->fault = NULL;
	} else {
		pages->nr_chunks = 0;
	}
	return 0;
}

/* Returns 1, 0 after the last, or -1. The last may be short. */
int dat_pages_next(struct dat_pages *pages, u8 **page, size_t *size)
{
	struct scanner *in = &pages->in;

	while (pages->block.size - pages->used < pages->extent.page_size &&
	       has_more(pages)) {
		take_block(pages);
		if ((in->fault && step_over_fault(pages)) ||
		    input_advance(&in->file->input,
				  in->offset - pages->block_offset))
			return -1;
	}
	if (pages->used == pages->block.size) {
		buf_free(&pages->block);
		pages->used = 0;
		pages->gap |= pages->extent.is_cut;
		pages->extent.is_cut = false;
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
