// SPDX-License-Identifier: GPL-2.0-only
/* Finds each CPU's pages in a version 7 section whose table of CPUs is lost. */
#include "format/dat/blocks.h"
#include "format/dat/unlisted.h"

/* A CPU's compressed data starts with its number of chunks. */
static u64 end_of_chunks(struct scanner in)
{
	u32 count = take_number(&in, sizeof(u32));

	if (!count)
		return in.end;
	while (count-- && !in.fault) {
		u64 size = take_number(&in, sizeof(u32));

		take_number(&in, sizeof(u32));
		if (!size || size > in.end - in.offset)
			return in.end;
		in.offset += size;
	}
	return in.fault ? in.end : in.offset;
}

/* The next CPU's pages begin where the timestamps go backwards. */
static u64 end_of_pages(struct scanner in, u32 page_size)
{
	u64 page, latest = 0;

	for (page = in.offset; page < in.end; page += page_size) {
		u64 time;

		in.offset = page;
		time = take_number(&in, sizeof(u64));
		if (!in.fault && time && time < latest)
			return page;
		latest = max_u64(latest, time);
	}
	return in.end;
}

/* @in must be limited to the section's content. */
void dat_find_unlisted(struct scanner *in, u32 instance, bool is_compressed)
{
	u32 page_size = in->file->input.trace.page_size;
	struct dat_extent extent = { instance, .page_size = page_size,
				     .is_compressed = is_compressed };

	for (; !in->fault && round_up(in->offset, page_size) < in->end;
	     extent.cpu++) {
		in->offset = extent.offset = round_up(in->offset, page_size);
		in->offset = is_compressed ? end_of_chunks(*in) :
					     end_of_pages(*in, page_size);
		extent.size = in->offset - extent.offset;
		extent.is_truncated = in->offset == in->file->size;
		dat_add_extent(in, extent);
	}
}
