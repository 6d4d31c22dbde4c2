/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Yields one CPU's pages in this machine's byte order, and looks two ahead: some
 * damage shows only beside the pages that follow.
 */
#ifndef RINGTAP_FORMAT_DAT_QUEUE_H
#define RINGTAP_FORMAT_DAT_QUEUE_H

#include "codec/page.h"
#include "format/dat/pages.h"
#include "model/swap.h"

#define DAT_QUEUE_LENGTH 3

/**
 * struct queued_page - one page
 * @data: its bytes
 * @start: the place before its first entry
 * @place: its offset in the file
 * @zeros_place: where pages of zeros begin that come just before it, or 0
 * @gap: other pages before it were stepped over
 * @is_partial: the file ends inside it
 */
struct queued_page {
	struct buf data;
	struct ringtap_page start;
	u64 place;
	u64 zeros_place;
	bool gap;
	bool is_partial;
};

/**
 * struct dat_queue - all zeros, with @pages and @swapper set, is at the start
 * @pages: where they come from
 * @swapper: for a foreign file, else NULL
 * @items: the one that was yielded, and those after it
 * @count: how many that is
 * @zeros_place: where zeros begin that no page has followed yet, or 0
 * @time: of the last sound page's end; 0 before the first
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
bool dat_queue_believes(struct dat_queue *queue, u64 end_time);
void dat_queue_free(struct dat_queue *queue);

#endif /* RINGTAP_FORMAT_DAT_QUEUE_H */
