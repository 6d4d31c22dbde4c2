// SPDX-License-Identifier: GPL-2.0-only
#include "profile/call_tree.h"
#include "util/sort.h"

static int compare_with_key(const void *node, const void *key)
{
	return compare_u64(((const struct call_node *)node)->key,
			   *(const u64 *)key);
}

/* Finds or adds a caller. Adding one moves the other callers of @node. */
struct call_node *call_tree_caller(struct call_node *node, u64 key)
{
	const struct call_node *last = vec_find_last(&node->callers, &key,
						     compare_with_key);
	size_t at = last ? last - node->callers.items + 1 : 0;
	struct call_node *added;

	if (last && last->key == key)
		return &node->callers.items[at - 1];
	vec_push(&node->callers, (struct call_node){});
	added = &node->callers.items[at];
	memmove(added + 1, added,
		(node->callers.count - at - 1) * sizeof(*added));
	*added = (struct call_node){ .key = key };
	return added;
}

/* Adds the times of the callers of @more, and of their callers, to @sum. */
void call_tree_merge(struct call_node *sum, const struct call_node *more)
{
	const struct call_node *caller;

	vec_for_each(caller, &more->callers) {
		struct call_node *same = call_tree_caller(sum, caller->key);

		times_add(&same->times, caller->times);
		call_tree_merge(same, caller);
	}
}

/* Sums up and sorts the callers of every node, for printing. Add nothing afterwards. */
void call_tree_finish(struct call_node *node,
		      int (*compare)(const void *, const void *))
{
	struct call_node *caller;

	vec_for_each(caller, &node->callers) {
		call_tree_finish(caller, compare);
		times_add(&node->times, caller->times);
	}
	vec_sort(&node->callers, compare);
}

void call_tree_free(struct call_node *node)
{
	struct call_node *caller;

	vec_for_each(caller, &node->callers)
		call_tree_free(caller);
	free(node->callers.items);
}
