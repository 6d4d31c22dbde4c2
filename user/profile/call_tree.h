/* SPDX-License-Identifier: GPL-2.0-only */
/* Sums up stacks in a tree, in which the children of a function are its callers. */
#ifndef RINGTAP_PROFILE_CALL_TREE_H
#define RINGTAP_PROFILE_CALL_TREE_H

#include "profile/times.h"

/**
 * struct call_node - a function in the tree, or the root; zeros are an empty root
 * @key: tells the node from the other callers of its parent
 * @times: the sums of the stacks that end at the node; after call_tree_finish(),
 *         of all that pass through it
 * @callers: sorted by @key, until call_tree_finish() is called
 * @name: for a histogram, the function or event
 * @rank: for a histogram, orders the nodes that have the same count
 * @has_event: for a histogram, the node is an event or has a recorded stack
 */
struct call_node {
	u64 key;
	struct times times;
	VEC(struct call_node) callers;
	const char *name;
	u64 rank;
	bool has_event;
};

struct call_node *call_tree_caller(struct call_node *node, u64 key);
void call_tree_merge(struct call_node *sum, const struct call_node *more);
void call_tree_finish(struct call_node *node,
		      int (*compare)(const void *, const void *));
void call_tree_free(struct call_node *node);

static inline bool call_tree_is_last(const struct call_node *node,
				     const struct call_node *caller)
{
	return caller == &node->callers.items[node->callers.count - 1];
}

#endif /* RINGTAP_PROFILE_CALL_TREE_H */
