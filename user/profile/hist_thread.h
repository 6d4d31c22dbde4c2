/* SPDX-License-Identifier: GPL-2.0-only */
/* Follows the calls of one thread, and counts each event and call once. */
#ifndef RINGTAP_PROFILE_HIST_THREAD_H
#define RINGTAP_PROFILE_HIST_THREAD_H

#include "profile/call_tree.h"

/**
 * struct hist_frame - a function, or an event
 * @name: its name, whose address tells it from others with the same text
 * @depth: its depth, if it is from function_graph
 * @is_counted: the call has been counted already
 */
struct hist_frame {
	const char *name;
	u64 depth;
	bool is_counted;
};

/* The outermost frame comes first. */
struct hist_chain {
	struct hist_frame *items;
	size_t count;
};

/**
 * struct hist_thread - the state of a thread; zero it, and set @tree
 * @tree: receives the counts, and may be shared with other threads
 * @rank: the caller sets it for each event; it becomes &call_node.rank
 * @calls: the functions that the thread is in
 * @event: an event that may still get a stack, after its callers; or empty
 * @event_rank: the rank of @event
 * @spare_stack: a stack that followed no event; or empty
 */
struct hist_thread {
	struct call_node *tree;
	u64 rank;
	struct hist_chain calls;
	struct hist_chain event;
	u64 event_rank;
	struct hist_chain spare_stack;
};

void hist_add_event(struct hist_thread *thread, const char *name);
void hist_add_function(struct hist_thread *thread, const char *name,
		       const char *parent);
void hist_add_entry(struct hist_thread *thread, const char *name, u64 depth);
void hist_add_exit(struct hist_thread *thread, const char *name, u64 depth);
void hist_add_stack(struct hist_thread *thread, struct hist_chain stack,
		    bool is_of_function);
void hist_thread_flush(struct hist_thread *thread);
void hist_thread_free(struct hist_thread *thread);

#endif /* RINGTAP_PROFILE_HIST_THREAD_H */
