// SPDX-License-Identifier: GPL-2.0-only
#include "profile/rows.h"

/* Finds or adds a row. */
struct profile_row *rows_get(struct profile_rows *rows,
			     struct row_source source, u64 value)
{
	const u64 key[] = { source.class->plan->id, source.index, value };
	struct profile_row *row = map_find(&rows->index, key, sizeof(key));

	if (row)
		return row;
	row = xzalloc(sizeof(*row));
	row->source = source;
	row->value = value;
	map_add(&rows->index, key, sizeof(key), row);
	vec_push(&rows->list, row);
	return row;
}

void row_add_stack(struct profile_row *row, const struct kernel_stack *stack,
		   struct times times)
{
	struct call_node *node = &row->stacks;
	const u64 *address;

	vec_for_each(address, stack)
		node = call_tree_caller(node, *address);
	times_add(&node->times, times);
}

/* The value of a wake-up is its thread, so all wake-ups share the row of 0. */
void rows_merge(struct profile_rows *sum, const struct profile_rows *more)
{
	struct profile_row **row;

	vec_for_each(row, &more->list) {
		const struct row_source source = (*row)->source;
		struct profile_row *same =
			rows_get(sum, source,
				 source.kind == ROW_WAKEUP ? 0 : (*row)->value);

		times_add(&same->times, (*row)->times);
		call_tree_merge(&same->stacks, &(*row)->stacks);
	}
}

void rows_free(struct profile_rows *rows)
{
	struct profile_row **row;

	vec_for_each(row, &rows->list)
		call_tree_free(&(*row)->stacks);
	free(rows->list.items);
	map_clear(&rows->index, free);
	*rows = (struct profile_rows){};
}
