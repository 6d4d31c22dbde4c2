// SPDX-License-Identifier: GPL-2.0-only
/*
 * Prints function_graph's events in trace-cmd's layout. libtraceevent has no
 * plugin for them, because detecting a leaf call requires the next event.
 */
#include "report/graph.h"
#include "util/mem.h"

#define DURATION_WIDTH 7
#define INDENT 2
#define MAX_ERRNO 4095

enum {
	NAMES_EXIT,
	SHOWS_DEPTH,
	HIDES_RESULT,
	RESULT_IN_DECIMAL,
	RESULT_IN_HEX,
};

struct tep_plugin_option graph_options[] = {
	[NAMES_EXIT] = { .plugin_alias = "fgraph", .name = "tailprint" },
	[SHOWS_DEPTH] = { .plugin_alias = "fgraph", .name = "depth" },
	[HIDES_RESULT] = { .plugin_alias = "fgraph", .name = "retval-skip" },
	[RESULT_IN_DECIMAL] = { .plugin_alias = "fgraph",
				.name = "retval-dec" },
	[RESULT_IN_HEX] = { .plugin_alias = "fgraph", .name = "retval-hex" },
	{},
};

/* What an entry has besides its &struct graph_call. Reading ahead loses the event. */
struct entry_details {
	const char *caller;
	struct buf arguments;
};

void graph_printer_init(struct graph_printer *graph,
			struct event_reader *reader, bool is_detailed)
{
	graph->reader = reader;
	graph_keys_init(&graph->keys, reader);
	graph->result = event_reader_key(reader, "ftrace:funcgraph_exit",
					 "retval");
	graph->caller = event_reader_key(reader, "ftrace:fgraph_retaddr_entry",
					 "retaddr");
	graph->arguments = event_reader_key(reader, "ftrace:", "args");
	graph->is_detailed = is_detailed;
}

/* Returns the next event of the instance if it is the exit that matches @entry. */
static const struct event *find_leaf_exit(const struct graph_printer *graph,
					  const struct graph_call *entry,
					  struct graph_call *exit)
{
	const struct event *next = event_reader_peek_instance(graph->reader,
							      entry->instance);

	if (!next || !graph_read_call(&graph->keys, next, exit) ||
	    !exit->is_exit || exit->tid != entry->tid ||
	    exit->function != entry->function)
		return NULL;
	return next;
}

static void print_duration(struct trace_seq *out, unsigned long long ns)
{
	static const struct {
		unsigned long long above;
		char mark;
	} marks[] = { { 1000000000, '$' },
		      { 1000000, '#' },
		      { 100000, '!' },
		      { 10000, '+' },
		      { 0, ' ' } };
	char number[32];
	int length = snprintf(number, sizeof(number), "%llu", ns / 1000);
	size_t i = 0;

	while (marks[i].above && ns <= marks[i].above)
		i++;
	if (length < DURATION_WIDTH)
		length += snprintf(number + length, sizeof(number) - length,
				   ".%03llu", ns % 1000);
	trace_seq_printf(out, "%c %s us %*s", marks[i].mark, number,
			 length < DURATION_WIDTH ? DURATION_WIDTH - length : 0,
			 "");
}

static void print_indent(struct trace_seq *out, const struct graph_call *call)
{
	trace_seq_printf(out, "|  %*s", (int)(call->depth & 0xfff) * INDENT,
			 "");
}

static void print_function(struct trace_seq *out, struct tep_handle *tep,
			   const struct graph_call *call,
			   const struct entry_details *details)
{
	const char *name = tep_find_function(tep, call->function);

	if (name)
		trace_seq_printf(out, "%s(%s)", name,
				 buf_text(&details->arguments));
	else
		trace_seq_printf(out, "%llx()", call->function);
}

static void print_depth(struct trace_seq *out, const struct graph_call *call)
{
	if (graph_options[SHOWS_DEPTH].set)
		trace_seq_printf(out, " (%lld)", (s64)call->depth);
}

static void print_caller(struct trace_seq *out, const char *caller)
{
	if (caller)
		trace_seq_printf(out, " /* <-%s */", caller);
}

static void print_result(struct trace_seq *out,
			 const struct graph_printer *graph,
			 const struct event *exit)
{
	bool in_decimal = graph_options[RESULT_IN_DECIMAL].set;
	bool in_hex = graph_options[RESULT_IN_HEX].set;
	u64 result;

	if (!(graph->is_detailed || in_decimal || in_hex) ||
	    graph_options[HIDES_RESULT].set || !event_has(exit, graph->result))
		return;
	result = event_number(exit, graph->result);
	if (in_decimal || (!in_hex && result >= (u64)-MAX_ERRNO))
		trace_seq_printf(out, " (ret=%lld)", (s64)result);
	else
		trace_seq_printf(out, " (ret=0x%llx)", result);
}

static void print_exit(struct trace_seq *out, struct tep_handle *tep,
		       const struct graph_call *call)
{
	const char *name = graph_options[NAMES_EXIT].set ?
				   tep_find_function(tep, call->function) :
				   NULL;

	print_duration(out, call->duration);
	print_indent(out, call);
	trace_seq_putc(out, '}');
	if (name)
		trace_seq_printf(out, " /* %s */", name);
	print_depth(out, call);
}

/* A leaf is a call that makes no other call. Its entry and exit share one line. */
static void print_entry(struct trace_seq *out, struct tep_handle *tep,
			const struct graph_printer *graph,
			const struct graph_call *call,
			const struct entry_details *details)
{
	struct graph_call exit;
	const struct event *leaf_exit = find_leaf_exit(graph, call, &exit);

	if (leaf_exit) {
		print_duration(out, exit.duration);
		print_indent(out, call);
		print_function(out, tep, call, details);
		trace_seq_putc(out, ';');
		print_depth(out, call);
		print_caller(out, details->caller);
		print_result(out, graph, leaf_exit);
		event_reader_skip(graph->reader, leaf_exit);
	} else {
		trace_seq_printf(out, "%*s",
				 (int)strlen("+  us ") + DURATION_WIDTH, "");
		print_indent(out, call);
		print_function(out, tep, call, details);
		print_caller(out, details->caller);
		trace_seq_puts(out, " {");
		print_depth(out, call);
	}
}

static void read_details(const struct graph_printer *graph,
			 const struct event *event, struct tep_handle *tep,
			 struct entry_details *details)
{
	const struct field *field =
		event_access(event, graph->arguments)->field;
	const char *data;
	size_t size = field ? event_field_data(event, field, &data) : 0, at;

	if (event_has(event, graph->caller))
		details->caller = tep_find_function(
			tep, event_address(event, graph->caller));
	for (at = 0; field && at + field->width <= size; at += field->width)
		buf_printf(&details->arguments, "%s%llx", at ? ", " : "",
			   field_load(field, data + at));
}

/*
 * Returns false if @event is not from function_graph. Otherwise this prints it, and
 * reads ahead, so @event is no longer valid.
 */
bool graph_print(const struct graph_printer *graph, const struct event *event,
		 struct tep_handle *tep, struct trace_seq *out)
{
	struct entry_details details = {};
	struct graph_call call;

	if (!graph_read_call(&graph->keys, event, &call))
		return false;
	if (call.is_exit) {
		print_exit(out, tep, &call);
		print_result(out, graph, event);
		return true;
	}
	if (graph->is_detailed)
		read_details(graph, event, tep, &details);
	print_entry(out, tep, graph, &call, &details);
	buf_free(&details.arguments);
	return true;
}
