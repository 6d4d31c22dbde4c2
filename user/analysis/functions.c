// SPDX-License-Identifier: GPL-2.0-only
/* The total and own time of each kernel function, from function_graph. */
#include <fnmatch.h>

#include "analysis/common/kernel_symbols.h"
#include "analysis/common/question.h"
#include "analysis/common/tasks.h"
#include "model/graph_call.h"
#include "util/log.h"

#define ENTRY_EVENTS "ftrace:funcgraph_entry,ftrace:fgraph_retaddr_entry"
#define EXIT_EVENT "ftrace:funcgraph_exit"
/* No kernel nests calls this deeply. The limit bounds the memory for a damaged trace. */
#define MAX_DEPTH 512

/**
 * struct function_row - one function, or with --folded one chain of calls
 * @row: the name, and the durations of the calls
 * @own_ns: the part of those that was not spent in other functions
 * @is_listed: -l and -n select the function
 * @starts_graph: -g selects it
 */
struct function_row {
	struct row row;
	u64 own_ns;
	bool is_listed;
	bool starts_graph;
};

/**
 * struct frame - a call that has not returned
 * @address: the function's address
 * @depth: the depth in its events
 * @begin: the time of its entry
 * @known_since: its row is right only if no event was lost since this time
 * @row: the row that it counts in, or NULL if the options do not select it
 * @chain: with --folded, the row of the innermost selected call, or NULL
 * @callees_ns: the time in the selected functions that it has called
 * @is_in_graph: -g selects it, or one of its callers
 * @lacks_callee: an event of a function that it has called is missing
 */
struct frame {
	u64 address;
	u64 depth;
	u64 begin;
	u64 known_since;
	struct function_row *row;
	struct function_row *chain;
	u64 callees_ns;
	bool is_in_graph;
	bool lacks_callee;
};

/* @frames is an array of &struct frame. @cpu is the CPU of the task's last entry. */
struct calling_task {
	struct task task;
	struct buf frames;
	u32 cpu;
};

/**
 * struct functions - the question's state
 * @scan: the pass over the traces
 * @answer: receives the rows
 * @tasks: each has its own calls
 * @symbols: those of the current trace
 * @by_address: the functions of the current trace
 * @by_name: the functions; this map owns them
 * @chains: with --folded, the rows, by the caller's row and the function
 * @used_patterns: those of -g, -l and -n that have matched a function
 * @keys: the fields that are read
 */
struct functions {
	struct scan *scan;
	struct answer *answer;
	struct tasks tasks;
	struct kernel_symbols symbols;
	struct map by_address;
	struct map by_name;
	struct map chains;
	struct strings used_patterns;
	struct graph_keys keys;
};

static bool matches_any(struct functions *functions,
			const struct strings *patterns, const char *name)
{
	bool matches = false;
	char **pattern;

	vec_for_each(pattern, patterns) {
		if (fnmatch(*pattern, name, 0))
			continue;
		matches = true;
		if (!strings_have(&functions->used_patterns, *pattern))
			strings_add(&functions->used_patterns, *pattern);
	}
	return matches;
}

static struct function_row *find_by_name(struct functions *functions,
					 const char *name)
{
	struct function_row *function = map_find(&functions->by_name, name,
						 strlen(name));
	const struct query *query = functions->scan->query;

	if (function)
		return function;
	function = xzalloc(sizeof(*function));
	function->row.name = xstrdup(name);
	function->is_listed = !query->functions.count ||
			      matches_any(functions, &query->functions, name);
	if (matches_any(functions, &query->hidden_functions, name))
		function->is_listed = false;
	function->starts_graph = !query->graph_functions.count ||
				 matches_any(functions, &query->graph_functions,
					     name);
	map_add(&functions->by_name, name, strlen(name), function);
	return function;
}

static struct function_row *find_function(struct functions *functions,
					  u64 address)
{
	struct function_row *function = map_find(&functions->by_address,
						 &address, sizeof(address));

	if (function)
		return function;
	function = find_by_name(
		functions, kernel_symbols_find(&functions->symbols, address));
	map_add(&functions->by_address, &address, sizeof(address), function);
	return function;
}

static struct function_row *find_chain(struct functions *functions,
				       const struct function_row *callers,
				       const struct function_row *function)
{
	const struct function_row *key[] = { callers, function };
	struct function_row *chain = map_find(&functions->chains, key,
					      sizeof(key));
	struct buf name = {};

	if (chain)
		return chain;
	buf_puts(&name, callers ? callers->row.name : "");
	folded_add_frame(&name, function->row.name);
	chain = xzalloc(sizeof(*chain));
	chain->row.name = name.data;
	map_add(&functions->chains, key, sizeof(key), chain);
	return chain;
}

static struct frame *innermost(const struct calling_task *caller)
{
	const struct buf *frames = &caller->frames;

	return frames->size ?
		       (struct frame *)(frames->data + frames->size) - 1 :
		       NULL;
}

static void leave_out(struct functions *functions, struct calling_task *caller,
		      u64 begin, u32 cpu)
{
	if (caller->task.is_chosen)
		scan_leave_out(functions->scan, begin, cpu,
			       &functions->answer->left_out);
}

/* Leaves out the calls from @depth on, because their exits are missing. */
static void drop_frames(struct functions *functions,
			struct calling_task *caller, u64 depth, u32 cpu)
{
	struct frame *frame;

	while ((frame = innermost(caller)) && unlikely(frame->depth >= depth)) {
		if (frame->row)
			leave_out(functions, caller, frame->begin, cpu);
		caller->frames.size -= sizeof(*frame);
		if (caller->frames.size)
			frame[-1].lacks_callee = true;
	}
}

static void enter(struct functions *functions, struct calling_task *caller,
		  const struct graph_call *call, u32 cpu)
{
	struct function_row *function = find_function(functions,
						      call->function);
	u64 now = functions->scan->now;
	struct frame frame = { call->function, call->depth, now, now };
	bool is_too_deep = caller->frames.size == MAX_DEPTH * sizeof(frame);
	const struct frame *outer;

	drop_frames(functions, caller, is_too_deep ? 0 : call->depth, cpu);
	caller->cpu = cpu;
	outer = innermost(caller);
	frame.is_in_graph = function->starts_graph ||
			    (outer && outer->is_in_graph);
	frame.chain = outer ? outer->chain : NULL;
	/* With -g or --folded, the row depends on the callers, which a loss may hide. */
	if (outer && (frame.chain || !function->starts_graph) &&
	    outer->is_in_graph)
		frame.known_since = outer->known_since;
	if (frame.is_in_graph && function->is_listed)
		frame.row = function;
	if (frame.row && functions->scan->query->form == FORM_FOLDED)
		frame.row = frame.chain = find_chain(functions, frame.chain,
						     function);
	buf_add(&caller->frames, &frame, sizeof(frame));
}

static void count(struct functions *functions, struct calling_task *caller,
		  const struct frame *frame, u64 ns, u32 cpu)
{
	if (scan_has_loss_since(functions->scan, frame->known_since, cpu)) {
		leave_out(functions, caller, frame->known_since, cpu);
	} else if (frame->lacks_callee) {
		leave_out(functions, caller, frame->begin, cpu);
	} else if (caller->task.is_chosen &&
		   scan_accepts(functions->scan, frame->begin, cpu,
				&functions->answer->left_out)) {
		answer_count(functions->answer, &frame->row->row, ns);
		frame->row->own_ns += ns - min_u64(ns, frame->callees_ns);
	}
}

/* The time of a function that is not selected counts as its caller's own time. */
static void leave(struct functions *functions, struct calling_task *caller,
		  const struct graph_call *call, u32 cpu)
{
	struct frame *frame = innermost(caller);
	u64 depth = call->depth;

	/* U-Boot gives an exit a depth that is one more than its entry's. */
	if (frame && frame->address == call->function &&
	    frame->depth + 1 == depth)
		depth--;
	drop_frames(functions, caller, depth + 1, cpu);
	frame = innermost(caller);
	if (likely(frame && frame->depth == depth &&
		   frame->address == call->function)) {
		u64 ns = (s64)call->duration > 0 ?
				 call->duration :
				 functions->scan->now - frame->begin;

		if (frame->row)
			count(functions, caller, frame, ns, cpu);
		caller->frames.size -= sizeof(*frame);
		if (caller->frames.size) {
			frame[-1].callees_ns += frame->row ? ns :
							     frame->callees_ns;
			frame[-1].lacks_callee |= !frame->row &&
						  frame->lacks_callee;
		}
	} else {
		if (caller->task.is_chosen &&
		    find_function(functions, call->function)->is_listed)
			scan_leave_out_unopened(functions->scan, cpu,
						&functions->answer->left_out);
		drop_frames(functions, caller, depth, cpu);
		if (caller->frames.size)
			innermost(caller)->lacks_callee = true;
	}
}

static void on_call(void *context, const struct event *event)
{
	struct functions *functions = context;
	struct calling_task *caller =
		container_of(tasks_current(&functions->tasks, event),
			     struct calling_task, task);
	struct graph_call call;

	if (!graph_read_call(&functions->keys, event, &call))
		return;
	if (call.is_exit)
		leave(functions, caller, &call, event->cpu);
	else
		enter(functions, caller, &call, event->cpu);
}

static void on_task_end(void *context, struct task *task)
{
	struct calling_task *caller = container_of(task, struct calling_task,
						   task);

	drop_frames(context, caller, 0, caller->cpu);
	buf_free(&caller->frames);
}

static void on_trace(void *context, const struct trace *trace)
{
	struct functions *functions = context;

	map_clear(&functions->by_address, NULL);
	kernel_symbols_use(&functions->symbols, trace);
}

static void start(void *state, struct scan *scan, struct answer *answer)
{
	static const struct task_ops ops = { sizeof(struct calling_task),
					     .ended = on_task_end };
	struct functions *functions = state;

	functions->scan = scan;
	functions->answer = answer;
	tasks_start(&functions->tasks, scan, &ops, functions);
	graph_keys_init(&functions->keys, &scan->reader);
	scan_listen(scan,
		    (struct listener){ functions, ENTRY_EVENTS "," EXIT_EVENT,
				       on_call, on_trace });
}

static void add_rows(struct answer *answer, struct map *rows)
{
	struct row *row;

	while ((row = map_remove_oldest(rows))) {
		if (row->durations.count)
			answer_add_row(answer, row);
		else
			answer_drop_row(answer, row);
	}
}

static void warn_of_unused(const struct functions *functions,
			   const char *option, const struct strings *patterns)
{
	char **pattern;

	vec_for_each(pattern, patterns)
		if (functions->scan->is_done &&
		    !strings_have(&functions->used_patterns, *pattern))
			warning("%s %s matches no function in the trace",
				option, *pattern);
}

static void finish(void *state)
{
	struct functions *functions = state;
	const struct query *query = functions->scan->query;

	warn_of_unused(functions, "-g", &query->graph_functions);
	warn_of_unused(functions, "-l", &query->functions);
	warn_of_unused(functions, "-n", &query->hidden_functions);
	strings_free(&functions->used_patterns);
	tasks_finish(&functions->tasks);
	map_clear(&functions->by_address, NULL);
	add_rows(functions->answer, &functions->by_name);
	add_rows(functions->answer, &functions->chains);
	kernel_symbols_free(&functions->symbols);
}

const struct question functions_question = {
	.name = "functions",
	.summary = "the total and own time of each kernel function",
	.own_options = "--folded -g -l -n --max-graph-depth --cgroup",
	.flags = QUESTION_OWN_EVENTS,
	.needs = {
		.events = { ENTRY_EVENTS, EXIT_EVENT },
		.record_options = "-p function_graph " RECORD_TASKS,
	},
	.layout = {
		.title = "Kernel functions",
		.intervals = "calls",
		.list_key = "functions",
		.columns = {
			TOTAL_COLUMN,
			{ "Own", "self_ns", COLUMN_TIME, offsetof(struct function_row, own_ns) },
			WORST_COLUMN,
			COUNT_COLUMN,
			{ "Function", "name", COLUMN_TEXT, IN_ROW(name) },
		},
		.folded_offset = offsetof(struct function_row, own_ns),
	},
	.state_size = sizeof(struct functions),
	.start = start,
	.finish = finish,
};
