/* SPDX-License-Identifier: GPL-2.0-only */
/* Packs records into ring buffer pages, the way the kernel does. */
#ifndef RINGTAP_SINK_PAGER_H
#define RINGTAP_SINK_PAGER_H

#include "trace/merge.h"

/**
 * struct pager - one CPU's pages under construction
 * @page_size: size of a page
 * @long_size: of the traced kernel
 * @pages: the finished pages, for the caller to take; then the open one
 * @page: where the open one starts in @pages
 * @used: bytes of entries in it; 0 if no page is open
 * @time: of its last record
 * @loss: what was lost before it
 */
struct pager {
	size_t page_size;
	size_t long_size;
	struct buf pages;
	size_t page;
	size_t used;
	u64 time;
	struct loss loss;
};

bool pager_add(struct pager *pager, u64 time, const void *record, size_t size,
	       struct loss loss);
void pager_add_loss(struct pager *pager, u64 time, struct loss loss);
void pager_end_page(struct pager *pager);

#endif /* RINGTAP_SINK_PAGER_H */
