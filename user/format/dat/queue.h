/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Returns one CPU's pages in native byte order. It reads two pages ahead,
 * because some damage can be detected only by comparing a page with the next
 * ones.
 */
#ifndef RINGTAP_FORMAT_DAT_QUEUE_H
#define RINGTAP_FORMAT_DAT_QUEUE_H

#include "codec/page.h"
#include "format/dat/pages.h"
#include "model/swap.h"

#define DAT_QUEUE_LENGTH 3

/**
 * struct queued_page - one page
 * @copy: the page's entries, unless @is_borrowed is set
 * @is_borrowed: the entries are in the block that they were read into
 * @start: a read position before its first entry
 * @place: its file offset
 * @zeros_place: the file offset of any pages of zeros just before it, or 0
 * @gap: damaged pages just before it were skipped
 * @is_partial: the file ends inside this page
 */
struct queued_page {
	struct buf copy;
	bool is_borrowed;
	struct ringtap_page start;
	u64 place;
	u64 zeros_place;
	bool gap;
	bool is_partial;
};

/**
 * struct dat_queue - the current page of one CPU, and the next pages
 * @pages: the source of the pages
 * @swapper: for a file in the non-native byte order; otherwise NULL
 * @items: the current page, followed by those that were read ahead
 * @count: the number of pages in @items
 * @zeros_place: the file offset of pages of zeros that no page has followed
 *               yet, or 0
 * @time: the latest end time of a valid page; 0 before the first
 *
 * To initialize a queue, zero it and then set @pages and @swapper.
 */
struct dat_queue {
	struct dat_pages pages;
	struct swapper *swapper;
	struct queued_page items[DAT_QUEUE_LENGTH];
	size_t count;
	u64 zeros_place;
	u64 time;
};

int dat_queue_next(struct dat_queue *queue, bool *gap);
bool dat_queue_check_time(struct dat_queue *queue, u64 end_time);
void dat_queue_free(struct dat_queue *queue);

#endif /* RINGTAP_FORMAT_DAT_QUEUE_H */
