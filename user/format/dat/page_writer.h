/* SPDX-License-Identifier: GPL-2.0-only */
/* Packs records into ring buffer pages, the way the kernel does. */
#ifndef RINGTAP_FORMAT_DAT_PAGE_WRITER_H
#define RINGTAP_FORMAT_DAT_PAGE_WRITER_H

#include "model/packet.h"

/**
 * struct page_writer - one CPU's pages under construction
 * @page_size: size of a page
 * @long_size: of the traced kernel
 * @buf: the finished pages, for the caller to take; then the open one
 * @page: where the open one starts in @buf
 * @used: bytes of entries in it; 0 if no page is open
 * @time: of its last record
 * @loss: what was lost before it
 */
struct page_writer {
	size_t page_size;
	size_t long_size;
	struct buf buf;
	size_t page;
	size_t used;
	u64 time;
	struct loss loss;
};

bool page_writer_add(struct page_writer *writer, u64 time, const void *record,
		     size_t size, struct loss loss);
void page_writer_add_loss(struct page_writer *writer, u64 time,
			  struct loss loss);
void page_writer_end_page(struct page_writer *writer);

#endif /* RINGTAP_FORMAT_DAT_PAGE_WRITER_H */
