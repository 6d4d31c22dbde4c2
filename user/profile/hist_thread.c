// SPDX-License-Identifier: GPL-2.0-only
#include <stdint.h>

#include "profile/hist_thread.h"

/*
 * The function tracer shows no returns, so repeated calls of a function by itself
 * look ever deeper. A chain begins anew at this length.
 */
#define MAX_CALL_DEPTH 256

static struct hist_frame *innermost(const struct hist_chain *chain)
{
	return chain->count ? &chain->items[chain->count - 1] : NULL;
}

/* An empty chain is counted in the root, which is not printed. */
static void count_chain(struct call_node *tree, const struct hist_chain *chain,
			u64 rank, bool has_event)
{
	struct call_node *node = tree;
	size_t at = chain->count;

	while (at--) {
		const char *name = chain->items[at].name;

		node = call_tree_caller(node, (uintptr_t)name);
		node->rank = node->name ? min_u64(node->rank, rank) : rank;
		node->name = name;
		node->has_event |= has_event;
	}
	node->times.count++;
}

/* Counts the innermost call, unless that has been done. */
static void count_call(struct hist_thread *thread)
{
	struct hist_frame *call = innermost(&thread->calls);

	if (!call || call->is_counted)
		return;
	call->is_counted = true;
	count_chain(thread->tree, &thread->calls, thread->rank, false);
}

/* Counts @chain as it is, and empties it. */
static void flush_chain(struct hist_thread *thread, struct hist_chain *chain,
			u64 rank)
{
	count_chain(thread->tree, chain, rank, true);
	chain->count = 0;
}

/* Counts the innermost call with the spare stack, in place of its traced callers. */
static void count_call_with_stack(struct hist_thread *thread)
{
	struct hist_frame *call = innermost(&thread->calls);

	call->is_counted = true;
	vec_push(&thread->spare_stack, *call);
	flush_chain(thread, &thread->spare_stack, thread->rank);
}

static void push_call(struct hist_thread *thread, const char *name, u64 depth)
{
	if (thread->calls.count == MAX_CALL_DEPTH) {
		count_call(thread);
		thread->calls.count = 0;
	}
	vec_push(&thread->calls, (struct hist_frame){ name, depth });
}

void hist_add_event(struct hist_thread *thread, const char *name)
{
	const struct hist_frame *call;

	flush_chain(thread, &thread->spare_stack, thread->rank);
	flush_chain(thread, &thread->event, thread->event_rank);
	vec_for_each(call, &thread->calls)
		vec_push(&thread->event, *call);
	vec_push(&thread->event, (struct hist_frame){ name });
	thread->event_rank = thread->rank;
}

/* As in trace-cmd, only a function that calls no traced function is counted. */
void hist_add_function(struct hist_thread *thread, const char *name,
		       const char *parent)
{
	struct hist_chain *calls = &thread->calls;

	flush_chain(thread, &thread->spare_stack, thread->rank);
	if (calls->count && innermost(calls)->name != parent)
		count_call(thread);
	while (calls->count && innermost(calls)->name != parent)
		calls->count--;
	if (!calls->count)
		push_call(thread, parent, 0);
	push_call(thread, name, 0);
}

/* Ends the calls at @depth or deeper. Their exits may be missing. */
static void leave_calls(struct hist_thread *thread, u64 depth)
{
	struct hist_chain *calls = &thread->calls;

	for (; calls->count && innermost(calls)->depth >= depth; calls->count--)
		count_call(thread);
}

void hist_add_entry(struct hist_thread *thread, const char *name, u64 depth)
{
	leave_calls(thread, depth);
	push_call(thread, name, depth);
	if (thread->spare_stack.count)
		count_call_with_stack(thread);
}

/*
 * A call whose entry is not in the trace is counted too. The entry is found by its
 * name, because U-Boot gives an exit another depth than its entry.
 */
void hist_add_exit(struct hist_thread *thread, const char *name, u64 depth)
{
	const struct hist_chain *calls = &thread->calls;
	size_t at = calls->count;

	flush_chain(thread, &thread->spare_stack, thread->rank);
	while (at && (calls->items[at - 1].name != name ||
		      calls->items[at - 1].depth > depth))
		at--;
	if (at)
		depth = calls->items[at - 1].depth;
	else
		hist_add_entry(thread, name, depth);
	leave_calls(thread, depth);
}

/*
 * Takes ownership of @stack. With @is_of_function, it was taken on the entry to the
 * innermost call. Otherwise it belongs to the last event, if that has no stack yet,
 * or to the next entry of function_graph.
 */
void hist_add_stack(struct hist_thread *thread, struct hist_chain stack,
		    bool is_of_function)
{
	flush_chain(thread, &thread->spare_stack, thread->rank);
	free(thread->spare_stack.items);
	thread->spare_stack = stack;
	if (is_of_function && thread->calls.count) {
		count_call_with_stack(thread);
	} else if (thread->event.count) {
		vec_push(&thread->spare_stack, *innermost(&thread->event));
		thread->event.count = 0;
		flush_chain(thread, &thread->spare_stack, thread->event_rank);
	}
}

/* Counts all that is still open, and forgets the calls. */
void hist_thread_flush(struct hist_thread *thread)
{
	count_call(thread);
	thread->calls.count = 0;
	flush_chain(thread, &thread->spare_stack, thread->rank);
	flush_chain(thread, &thread->event, thread->event_rank);
}

void hist_thread_free(struct hist_thread *thread)
{
	free(thread->calls.items);
	free(thread->event.items);
	free(thread->spare_stack.items);
}
