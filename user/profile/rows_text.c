// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/common/interrupts.h"
#include "profile/rows_text.h"
#include "schema/task_states.h"
#include "util/layout.h"
#include "util/sort.h"

#define BRANCH "    + "
#define LINE "    | "
#define BLANK "      "

static int compare_rows(const void *left, const void *right)
{
	const struct profile_row *a = *(struct profile_row *const *)left;
	const struct profile_row *b = *(struct profile_row *const *)right;
	int order = compare_u64(min_u64(a->source.kind, ROW_FUNCTION),
				min_u64(b->source.kind, ROW_FUNCTION));

	order = order ?:
			compare_u64(a->source.class->plan->id,
				    b->source.class->plan->id);
	if (a->source.kind != ROW_STATE) {
		order = order ?: compare_u64(b->times.total, a->times.total);
		order = order ?: compare_u64(b->times.count, a->times.count);
	}
	order = order ?: compare_u64(a->value, b->value);
	return order ?: compare_u64(a->source.index, b->source.index);
}

static int compare_callers(const void *left, const void *right)
{
	const struct call_node *a = left, *b = right;
	int order = compare_u64(b->times.total, a->times.total) ?:
			    compare_u64(b->times.count, a->times.count);

	return order ?: compare_u64(a->key, b->key);
}

static void print_extreme(struct buf *out, const char *label, u64 duration,
			  u64 at)
{
	u64 us = (at + NS_PER_US / 2) / NS_PER_US,
	    us_per_s = NS_PER_S / NS_PER_US;

	buf_printf(out, "%s%llu(ts:%llu.%06llu)", label, duration,
		   us / us_per_s, us % us_per_s);
}

static void print_frame(struct buf *out, struct kernel_symbols *symbols,
			u64 address)
{
	const char *name = kernel_symbols_name(symbols, address);

	if (name)
		buf_printf(out, "%s (0x%llx)\n", name, address);
	else
		buf_printf(out, "0x%llx\n", address);
}

/* The share is one of time, or of the count for events that take no time. */
static void print_share(struct buf *out, const struct times *part,
			const struct times *all)
{
	double share =
		all->total ? 100.0 * (double)part->total / (double)all->total :
			     100.0 * (double)part->count / (double)all->count;

	buf_printf(out, "  %u%% (%llu)", (unsigned int)(2 * share + 1) / 2,
		   part->count);
	if (part->total) {
		buf_printf(out, " time:%llu", part->total);
		print_extreme(out, " max:", part->max, part->max_at);
		print_extreme(out, " min:", part->min, part->min_at);
		buf_printf(out, " avg:%llu", part->total / part->count);
	}
	buf_puts(out, "\n");
}

/* Each caller begins a branch, which goes on until its stacks differ again. */
static void print_callers(struct buf *out, struct kernel_symbols *symbols,
			  const struct call_node *node, const char *margin)
{
	const struct call_node *caller, *next;
	struct times all = {};

	if (!node->callers.count)
		return;
	vec_for_each(caller, &node->callers)
		times_add(&all, caller->times);
	buf_printf(out, "%s" LINE "\n", margin);
	vec_for_each(caller, &node->callers) {
		char *inner __autofree = xasprintf(
			"%s%s", margin,
			call_tree_is_last(node, caller) ? BLANK : LINE);

		buf_printf(out, "%s" BRANCH, margin);
		print_frame(out, symbols, caller->key);
		buf_puts(out, inner);
		print_share(out, &caller->times, &all);
		for (next = caller; next->callers.count == 1;) {
			next = next->callers.items;
			buf_printf(out, "%s   ", inner);
			print_frame(out, symbols, next->key);
		}
		print_callers(out, symbols, next, inner);
		buf_printf(out, "%s\n", inner);
	}
	buf_printf(out, "%s\n", margin);
}

static void print_state(struct buf *out, const struct event_class *class,
			u64 state)
{
	struct task_states states;
	u64 bits;

	task_states_parse(&states, class);
	if (!(state & states.sleeping))
		buf_puts(out, "R");
	for (bits = state & states.sleeping; bits; bits &= bits - 1)
		buf_printf(out, "%c", task_states_letter(&states, bits));
	if (state & ~states.sleeping)
		buf_puts(out, "+");
}

/* trace-cmd has the letters from before Linux 4.14, whatever the trace's kernel. */
static void print_old_state(struct buf *out, u64 state)
{
	const char *letter;

	if (!state)
		buf_puts(out, "R");
	for (letter = "SDTtXZxKWP"; *letter; letter++, state >>= 1)
		if (state & 1)
			buf_add(out, letter, 1);
}

static void print_label(struct buf *out, struct kernel_symbols *symbols,
			const struct profile_row *row)
{
	enum row_kind kind = row->source.kind;

	if (kind == ROW_FUNCTION) {
		buf_printf(out, "func: %s%s",
			   kernel_symbols_find(symbols, row->value),
			   kernel_symbols_name(symbols, row->value) ? "()" :
								      "");
		return;
	}
	buf_printf(out, "%s:", row->source.class->name);
	if (kind == ROW_STATE && layout_is_3_4())
		print_old_state(out, row->value);
	else if (kind == ROW_SOFTIRQ && layout_is_3_4() &&
		 row->value < NR_SOFTIRQS &&
		 streq(softirq_names[row->value], "IRQ_POLL"))
		buf_puts(out, "BLOCK_IOPOLL");
	else if (kind == ROW_STATE)
		print_state(out, row->source.class, row->value);
	else if (kind == ROW_SOFTIRQ && row->value < NR_SOFTIRQS)
		buf_puts(out, softirq_names[row->value]);
	else if (kind == ROW_SOFTIRQ || kind == ROW_SYSCALL)
		buf_printf(out, "%d", (s32)row->value);
	else
		buf_printf(out, "0x%llx", row->value);
}

static void print_row(struct buf *out, struct kernel_symbols *symbols,
		      struct profile_row *row)
{
	const struct times *times = &row->times;

	buf_puts(out, "  Event: ");
	print_label(out, symbols, row);
	buf_printf(out, " (%llu)", times->count);
	if (times->total) {
		buf_printf(out, " Total: %llu Avg: %llu", times->total,
			   times->total / times->count);
		print_extreme(out, " Max: ", times->max, times->max_at);
		print_extreme(out, " Min:", times->min, times->min_at);
	}
	buf_puts(out, "\n");
	call_tree_finish(&row->stacks, compare_callers);
	print_callers(out, symbols, &row->stacks, BLANK);
}

/* This sorts @rows and their stacks, so add nothing to them afterwards. */
void rows_print(struct profile_rows *rows, struct kernel_symbols *symbols,
		struct buf *out)
{
	struct profile_row **row;

	vec_sort(&rows->list, compare_rows);
	vec_for_each(row, &rows->list)
		print_row(out, symbols, *row);
}
