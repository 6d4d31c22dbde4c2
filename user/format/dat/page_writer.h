/* SPDX-License-Identifier: GPL-2.0-only */
/* Packs records into ring buffer pages, the way the kernel does. */
#ifndef RINGTAP_FORMAT_DAT_PAGE_WRITER_H
#define RINGTAP_FORMAT_DAT_PAGE_WRITER_H

#include "model/packet.h"

/**
 * struct page_writer - one CPU's pages under construction
 * @page_size: the size of a page
 * @long_size: the size of a long in the traced kernel
 * @buf: the finished pages, which the caller removes, followed by the open page
 * @page: the offset of the open page in @buf
 * @used: the size of the entries in the open page; 0 if no page is open
 * @time: the timestamp of the last record in the open page
 * @loss: the loss just before the open page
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

u8 *page_writer_add(struct page_writer *writer, u64 time, const void *record,
		    size_t size, struct loss loss);
void page_writer_add_loss(struct page_writer *writer, u64 time,
			  struct loss loss);
void page_writer_end_page(struct page_writer *writer);

#endif /* RINGTAP_FORMAT_DAT_PAGE_WRITER_H */
