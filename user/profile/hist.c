// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/common/kernel_symbols.h"
#include "model/graph_call.h"
#include "model/task_names.h"
#include "profile/hist.h"
#include "profile/hist_text.h"
#include "profile/hist_thread.h"
#include "profile/stack.h"
#include "profile/summary.h"
#include "util/map.h"

/* A rank has the CPU above these bits, because trace-cmd reads one CPU after another. */
#define RANK_BITS 48

/**
 * struct hist_task - a thread, and its part of the histogram
 * @tid: its id
 * @thread: its state
 * @function: the function whose entry is its last event, or 0
 * @losses: the value of &hist.losses at its last event
 * @tree: its counts, unless they are in &hist.shared_tree
 */
struct hist_task {
	s32 tid;
	struct hist_thread thread;
	u64 function;
	u64 losses;
	struct call_node tree;
};

/**
 * struct hist - the histogram of one instance
 * @joins_tasks: the option -P
 * @tasks: all tasks; the idle thread of each CPU is one
 * @by_tid: the same tasks, by their id and for an idle thread by its CPU
 * @shared_tree: the counts of all tasks with @joins_tasks, else of the idle ones
 * @nr_events: the number of events so far
 * @losses: the number of places so far at which events were lost
 * @stored_names: the trace's table of task names
 * @seen_names: the names in the scheduler's events, for tasks that the table lacks
 * @symbols: the trace's symbols
 * @unnamed: the text for each address that has no symbol
 * @task_keys: the keys for each id and name in the scheduler's events
 * @function: the key for the function tracer's function
 * @parent: the key for its caller
 * @callers: the key for a stack
 * @graph: the keys for function_graph
 */
struct hist {
	bool joins_tasks;
	VEC(struct hist_task *) tasks;
	struct map by_tid;
	struct call_node shared_tree;
	u64 nr_events;
	u64 losses;
	const struct task_names *stored_names;
	struct task_names seen_names;
	struct kernel_symbols symbols;
	struct map unnamed;
	struct task_keys task_keys[3];
	struct field_key function;
	struct field_key parent;
	struct field_key callers;
	struct graph_keys graph;
};

static void *open_hist(void *joins_tasks, struct event_reader *reader,
		       const struct event *first)
{
	struct hist *hist = xzalloc(sizeof(*hist));

	*hist = (struct hist){
		.joins_tasks = *(bool *)joins_tasks,
		.stored_names = first->task_names,
		.symbols = { first->machine },
		.task_keys = { sched_task_keys(reader, ""),
			       sched_task_keys(reader, "prev_"),
			       sched_task_keys(reader, "next_") },
		.function = event_reader_key(reader, "ftrace:function", "ip"),
		.parent = event_reader_key(reader, "ftrace:function",
					   "parent_ip"),
		.callers = event_reader_key(reader, "ftrace:kernel_stack",
					    "caller"),
	};
	graph_keys_init(&hist->graph, reader);
	return hist;
}

static struct hist_task *find_task(struct hist *hist, const struct event *event)
{
	s32 tid = event_tid(event);
	const u32 key[] = { tid, tid ? 0 : event->cpu };
	struct hist_task *task = map_find(&hist->by_tid, key, sizeof(key));

	if (task)
		return task;
	task = xzalloc(sizeof(*task));
	task->tid = tid;
	task->thread.tree = hist->joins_tasks || !tid ? &hist->shared_tree :
							&task->tree;
	map_add(&hist->by_tid, key, sizeof(key), task);
	vec_push(&hist->tasks, task);
	return task;
}

/* All addresses in one function give the same pointer. */
static const char *name_function(struct hist *hist, u64 address)
{
	const char *name = kernel_symbols_name(&hist->symbols, address) ?:
				   map_find(&hist->unnamed, &address,
					    sizeof(address));
	char *text;

	if (name)
		return name;
	text = xasprintf("0x%llx", address);
	map_add(&hist->unnamed, &address, sizeof(address), text);
	return text;
}

/* As in trace-cmd, the frames without a symbol are left out. */
static void add_stack(struct hist *hist, struct hist_task *task,
		      const struct event *event, u64 last_function)
{
	struct kernel_stack stack = kernel_stack_read(event, hist->callers);
	struct hist_chain chain = {};
	size_t at = stack.count;

	while (at--) {
		const char *name = kernel_symbols_name(&hist->symbols,
						       stack.items[at]);

		if (name)
			vec_push(&chain, (struct hist_frame){ name });
	}
	hist_add_stack(&task->thread, chain,
		       last_function &&
			       kernel_stack_begins_at(&stack, last_function));
	kernel_stack_free(&stack);
}

static void add_call(struct hist *hist, struct hist_task *task,
		     const struct graph_call *call)
{
	const char *name = name_function(hist, call->function);

	if (call->is_exit) {
		hist_add_exit(&task->thread, name, call->depth);
	} else {
		hist_add_entry(&task->thread, name, call->depth);
		task->function = call->function;
	}
}

static void learn_names(struct hist *hist, const struct event *event)
{
	char comm[RINGTAP_COMM_SIZE + 1];
	size_t i;

	for (i = 0; i < ARRAY_SIZE(hist->task_keys); i++)
		if (event_text(event, hist->task_keys[i].comm, comm,
			       sizeof(comm)))
			task_names_set(&hist->seen_names,
				       event_int(event, hist->task_keys[i].tid),
				       comm);
}

static void add_event(struct hist *hist, struct hist_task *task,
		      const struct event *event)
{
	u64 last_function = task->function;
	struct graph_call call;

	task->function = 0;
	if (event_has(event, hist->function)) {
		task->function = event_address(event, hist->function);
		hist_add_function(
			&task->thread, name_function(hist, task->function),
			name_function(hist,
				      event_address(event, hist->parent)));
	} else if (graph_read_call(&hist->graph, event, &call)) {
		add_call(hist, task, &call);
	} else if (event_has(event, hist->callers)) {
		add_stack(hist, task, event, last_function);
	} else {
		learn_names(hist, event);
		hist_add_event(&task->thread, event->class->name);
	}
}

/* Any thread may have run during a loss, so each forgets its calls afterwards. */
static void add_item(void *summary, const struct event *event)
{
	struct hist *hist = summary;
	struct hist_task *task;

	if (event_is_loss(event)) {
		hist->losses++;
		return;
	}
	task = find_task(hist, event);
	if (task->losses != hist->losses)
		hist_thread_flush(&task->thread);
	task->losses = hist->losses;
	task->thread.rank = (u64)event->cpu << RANK_BITS | hist->nr_events++;
	add_event(hist, task, event);
}

static char *label_task(const struct hist *hist, s32 tid)
{
	const char *name = task_names_find(hist->stored_names, tid) ?:
				   task_names_find(&hist->seen_names, tid);

	if (hist->joins_tasks)
		return xstrdup("<all pids>");
	return xasprintf(" (%d) %s", tid, tid ? name ?: "<...>" : "<idle>");
}

/* @labels keeps @label, which this takes ownership of. */
static void add_entries(struct hist_entries *entries, struct strings *labels,
			struct call_node *tree, char *label)
{
	struct call_node *node;

	vec_push(labels, label);
	vec_for_each(node, &tree->callers)
		vec_push(entries, (struct hist_entry){ node, label });
}

static void print_hist(void *summary, struct buf *out)
{
	struct hist_entries entries = {};
	struct strings labels = {};
	struct hist *hist = summary;
	struct hist_task **task;

	vec_for_each(task, &hist->tasks) {
		hist_thread_flush(&(*task)->thread);
		add_entries(&entries, &labels, &(*task)->tree,
			    label_task(hist, (*task)->tid));
	}
	add_entries(&entries, &labels, &hist->shared_tree, label_task(hist, 0));
	hist_print(&entries, out);
	free(entries.items);
	strings_free(&labels);
}

static void close_hist(void *summary)
{
	struct hist *hist = summary;
	struct hist_task **task;

	vec_for_each(task, &hist->tasks) {
		hist_thread_free(&(*task)->thread);
		call_tree_free(&(*task)->tree);
	}
	free(hist->tasks.items);
	map_clear(&hist->by_tid, free);
	map_clear(&hist->unnamed, free);
	call_tree_free(&hist->shared_tree);
	task_names_free(&hist->seen_names);
	kernel_symbols_free(&hist->symbols);
	free(hist);
}

/*
 * Adds the histogram of the events of @reader to @out. With @joins_tasks, all tasks
 * are counted together. Returns 0, or -1 after a message.
 */
int hist_events(struct event_reader *reader, bool joins_tasks, struct buf *out)
{
	static const struct summary_kind kind = { open_hist, add_item,
						  print_hist, close_hist };

	return summarize(&kind, &joins_tasks, reader, NULL, out);
}
