// SPDX-License-Identifier: GPL-2.0-only
#include "model/merge.h"

static int read_event(struct cursor *cursor, const struct schema *schema)
{
	struct packet *rest = &cursor->rest;

	cursor->class = NULL;
	while (!rest->size) {
		int ret = cursor->source->next(cursor->source, rest);

		if (ret <= 0) {
			rest->size = 0;
			return ret;
		}
		loss_add_packet(&cursor->loss, rest, &cursor->lost_so_far);
	}

	cursor->class = packet_take_event(rest, schema, &cursor->record);
	if (!cursor->class) {
		packet_log_damage(cursor->source, rest);
		return -1;
	}
	cursor->time = rest->begin;
	return 0;
}

static bool comes_first(const struct merge *merge, u32 a, u32 b)
{
	const struct cursor *x = &merge->cursors.items[a],
			    *y = &merge->cursors.items[b];

	if (x->time != y->time)
		return x->time < y->time;
	if (x->source->instance != y->source->instance)
		return x->source->instance < y->source->instance;
	if (x->source->cpu != y->source->cpu)
		return x->source->cpu < y->source->cpu;
	return a < b;
}

static void sift_down(struct merge *merge, size_t at)
{
	u32 *heap = merge->heap, moving = heap[at];
	size_t child;

	for (; (child = 2 * at + 1) < merge->heap_size; at = child) {
		if (child + 1 < merge->heap_size &&
		    comes_first(merge, heap[child + 1], heap[child]))
			child++;
		if (comes_first(merge, moving, heap[child]))
			break;
		heap[at] = heap[child];
	}
	heap[at] = moving;
}

/* merge_fill() has to follow. */
void merge_add(struct merge *merge, struct packet_source *source)
{
	vec_push(&merge->cursors, (struct cursor){ .source = source });
	merge->heap = xrealloc(merge->heap,
			       merge->cursors.count * sizeof(*merge->heap));
}

/* Asks each stream that has no event for one. A live stream may have it now. */
int merge_fill(struct merge *merge)
{
	size_t i;

	merge->heap_size = 0;
	for (i = 0; i < merge->cursors.count; i++) {
		struct cursor *cursor = &merge->cursors.items[i];

		if (!cursor->class && read_event(cursor, merge->schema))
			return -1;
		if (cursor->class)
			merge->heap[merge->heap_size++] = i;
	}
	for (i = merge->heap_size / 2; i--;)
		sift_down(merge, i);
	return 0;
}

/* Drops the event that merge_peek() gave. */
int merge_advance(struct merge *merge)
{
	struct cursor *cursor = &merge->cursors.items[merge->heap[0]];

	cursor->loss = (struct loss){};
	if (read_event(cursor, merge->schema))
		return -1;
	if (!cursor->class)
		merge->heap[0] = merge->heap[--merge->heap_size];
	if (merge->heap_size > 1)
		sift_down(merge, 0);
	return 0;
}

void merge_free(struct merge *merge)
{
	struct cursor *cursor;

	vec_for_each(cursor, &merge->cursors)
		buf_free(&cursor->record);
	free(merge->cursors.items);
	free(merge->heap);
}
