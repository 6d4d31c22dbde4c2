// SPDX-License-Identifier: GPL-2.0-only
#include "profile/hist_text.h"
#include "util/sort.h"

#define LINE "            |"
#define BLANK "             "
#define NAME_INDENT "          "

/* Of two nodes with the same count, trace-cmd prints the newer one first. */
static int compare_nodes(const void *left, const void *right)
{
	const struct call_node *a = left, *b = right;

	return compare_u64(b->times.count, a->times.count) ?:
		       compare_u64(b->rank, a->rank);
}

static int compare_entries(const void *left, const void *right)
{
	const struct hist_entry *a = left, *b = right;

	return compare_nodes(a->node, b->node);
}

static double percent(u64 part, u64 all)
{
	return (double)part / (double)all * 100;
}

static bool has_branches(const struct call_node *node)
{
	while (node->callers.count == 1)
		node = node->callers.items;
	return node->callers.count;
}

/*
 * Prints the callers that need no share, and returns the last of them or @node. If
 * branches follow, a caller needs a share unless all calls came through it.
 */
static const struct call_node *print_chain(struct buf *out,
					   const struct call_node *node,
					   const char *margin)
{
	bool is_branched = has_branches(node);

	while (node->callers.count == 1 &&
	       (!is_branched ||
		node->callers.items->times.count == node->times.count)) {
		node = node->callers.items;
		buf_printf(out, "%s" NAME_INDENT "%s\n", margin, node->name);
	}
	return node;
}

static void print_branches(struct buf *out, const struct call_node *node,
			   const char *margin)
{
	const struct call_node *caller;

	vec_for_each(caller, &node->callers) {
		char *inner __autofree = xasprintf(
			"%s%s", margin,
			call_tree_is_last(node, caller) ? BLANK : LINE);

		buf_printf(out, "%s" LINE "\n%s" LINE "--%%%.2f-- %s  # %llu\n",
			   margin, margin,
			   percent(caller->times.count, node->times.count),
			   caller->name, caller->times.count);
		print_branches(out, print_chain(out, caller, inner), inner);
	}
}

static void print_entry(struct buf *out, const struct hist_entry *entry,
			u64 total)
{
	struct call_node *node = entry->node;
	const char *mark = node->has_event ? "*" : "";

	buf_printf(out, "  %%%.2f %s %30s #%llu\n",
		   percent(node->times.count, total), entry->label, node->name,
		   node->times.count);
	buf_printf(out, "         |\n         --- %s%s%s\n", mark, node->name,
		   mark);
	if (has_branches(node))
		print_branches(out, node, "");
	else
		print_chain(out, node, "");
}

/* This sorts @entries and their callers. */
void hist_print(struct hist_entries *entries, struct buf *out)
{
	const struct hist_entry *entry;
	u64 total = 0;

	vec_for_each(entry, entries) {
		call_tree_finish(entry->node, compare_nodes);
		total += entry->node->times.count;
	}
	vec_sort(entries, compare_entries);
	vec_for_each(entry, entries) {
		if (entry != entries->items)
			buf_puts(out, "\n");
		print_entry(out, entry, total);
	}
}
