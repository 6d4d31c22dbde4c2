// SPDX-License-Identifier: GPL-2.0-only
#include "format/dat/queue.h"

/*
 * A step back in time of fewer ticks than this is not treated as damage,
 * because a clock can step back a little.
 */
#define MAX_STEP_BACK 1000000

/*
 * Reduces the commit size of a page that the end of the file truncates, so that
 * the entries before that point can still be read.
 */
static void shorten_page(u8 *page, size_t size, size_t long_size)
{
	size_t start = sizeof(u64) + long_size;
	u8 *commit = page +
		     (RINGTAP_BIG_ENDIAN ? start - sizeof(u32) : sizeof(u64));

	if (size >= start &&
	    (load_u32(commit) & RING_COMMIT_SIZE) > size - start)
		store_u32(commit, (load_u32(commit) & RING_COMMIT_MISSED) |
					  (size - start));
}

static void push(struct dat_queue *queue, u8 *data, size_t size)
{
	static const u8 zeros[2 * sizeof(u64)];
	struct dat_pages *pages = &queue->pages;
	size_t long_size = pages->in.file->input.trace.long_size;
	struct queued_page *item = &queue->items[queue->count];

	/*
	 * Even an empty page has a timestamp, so a page with a header of zeros
	 * was never written.
	 */
	if (size >= sizeof(zeros) &&
	    !memcmp(data, zeros, sizeof(u64) + long_size)) {
		queue->zeros_place = queue->zeros_place ?: pages->place;
		return;
	}
	item->place = pages->place;
	item->zeros_place = queue->zeros_place;
	item->gap = pages->gap;
	item->is_partial = pages->extent.is_truncated &&
			   size < pages->extent.page_size;
	queue->zeros_place = 0;
	pages->gap = false;
	queue->count++;

	if (queue->swapper)
		swap_page(queue->swapper, data, size, TO_NATIVE);
	if (item->is_partial)
		shorten_page(data, size, long_size);
	item->is_borrowed = true;
	ringtap_page_load(&item->start, data, size, long_size);
}

/* Copies the entries that are still in the block, which is about to be reused. */
static void copy_pages(struct dat_queue *queue)
{
	struct queued_page *item;

	for (item = queue->items; item < queue->items + queue->count; item++) {
		if (!item->is_borrowed)
			continue;
		buf_resize(&item->copy, 0);
		buf_add(&item->copy, item->start.pos,
			item->start.end - item->start.pos);
		item->start.pos = (const u8 *)item->copy.data;
		item->start.end = item->start.pos + item->copy.size;
		item->start.spare = 0;
		item->is_borrowed = false;
	}
}

static void pop(struct dat_queue *queue)
{
	struct queued_page first = queue->items[0];

	memmove(queue->items, queue->items + 1,
		sizeof(queue->items) - sizeof(first));
	queue->items[DAT_QUEUE_LENGTH - 1] = first;
	queue->count--;
}

/*
 * Pages of zeros are damage, except after a CPU's last page. There they may be
 * padding, so without --salvage they cause only a warning.
 */
static int report_zeros(const struct dat_queue *queue, u64 place)
{
	struct dat_file *file = queue->pages.in.file;
	u32 cpu = queue->pages.extent.cpu;

	if (queue->count || file->input.options.salvage)
		return input_damage(
			&file->input,
			"%s is damaged at offset %llu: pages of CPU %u are zeros",
			file->path, place, cpu);
	dat_skip(
		file,
		"the last pages of CPU %u, from offset %llu on, are zeros, which is marked as a loss",
		cpu, place);
	return 0;
}

/*
 * Moves the next page to @queue->items[0], and sets @gap if pages before it are
 * missing. Returns 1 for a page, 0 after the last page, or -1 on error.
 */
int dat_queue_next(struct dat_queue *queue, bool *gap)
{
	u64 zeros_place;
	size_t size;
	int ret = 1;
	u8 *data;

	if (queue->count)
		pop(queue);
	while (queue->count < DAT_QUEUE_LENGTH && ret > 0) {
		if (!dat_pages_block_has_page(&queue->pages))
			copy_pages(queue);
		ret = dat_pages_next(&queue->pages, &data, &size);
		if (ret > 0)
			push(queue, data, size);
	}
	if (ret < 0)
		return -1;

	if (queue->count) {
		zeros_place = queue->items[0].zeros_place;
		*gap |= queue->items[0].gap;
	} else {
		zeros_place = queue->zeros_place;
		*gap |= queue->pages.gap;
		queue->zeros_place = 0;
		queue->pages.gap = false;
	}
	*gap |= zeros_place != 0;
	if (zeros_place && report_zeros(queue, zeros_place))
		return -1;
	return queue->count > 0;
}

/*
 * Returns true if the current page ends long after the following pages begin,
 * while those pages are in order with the earlier ones. At least two other
 * pages must agree; the previous valid page counts as one.
 */
static bool is_time_outlier(const struct dat_queue *queue, u64 end_time)
{
	size_t nr_agreeing = queue->time ? 1 : 0, i;

	for (i = 1; i < queue->count; i++) {
		const struct ringtap_page *later = &queue->items[i].start;

		if (later->pos == later->end)
			continue;
		if (later->time < queue->time || later->time >= end_time ||
		    end_time - later->time < MAX_STEP_BACK)
			return false;
		nr_agreeing++;
	}
	return nr_agreeing > 1;
}

/*
 * Returns false if the timestamps of the current page, which ends at @end_time,
 * are impossible. Time never goes backwards in a stream, so one timestamp that
 * is far too late would raise the timestamps of all later events.
 */
bool dat_queue_check_time(struct dat_queue *queue, u64 end_time)
{
	const struct ringtap_page *page = &queue->items[0].start;

	if (page->pos == page->end)
		return true;
	if ((page->time | end_time) >> 63 || is_time_outlier(queue, end_time))
		return false;
	queue->time = max_u64(queue->time, end_time);
	return true;
}

void dat_queue_free(struct dat_queue *queue)
{
	size_t i;

	for (i = 0; i < DAT_QUEUE_LENGTH; i++)
		buf_free(&queue->items[i].copy);
	buf_free(&queue->pages.block);
}
