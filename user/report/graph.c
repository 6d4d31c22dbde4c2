// SPDX-License-Identifier: GPL-2.0-only
/*
 * Prints function_graph's events in trace-cmd's layout. libtraceevent has no
 * plugin for them, because detecting a leaf call requires the next event.
 */
#include "report/graph.h"
#include "util/mem.h"

#define DURATION_WIDTH 7
#define INDENT 2

/*
 * If the next event of the instance is the exit that matches @entry, this consumes
 * it from @reader, fills in @exit and returns true.
 */
static bool take_leaf_exit(const struct graph_keys *keys,
			   struct event_reader *reader,
			   const struct graph_call *entry,
			   struct graph_call *exit)
{
	const struct event *next = event_reader_peek_instance(reader,
							      entry->instance);

	if (!next || !graph_read_call(keys, next, exit) || !exit->is_exit ||
	    exit->tid != entry->tid || exit->function != entry->function)
		return false;
	event_reader_skip(reader, next);
	return true;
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
			   const struct graph_call *call, const char *after)
{
	const char *name = tep_find_function(tep, call->function);

	if (name)
		trace_seq_printf(out, "%s%s", name, after);
	else
		trace_seq_printf(out, "%llx%s", call->function, after);
}

/*
 * Prints @call. A leaf is a call that makes no other call. Its entry and exit
 * share one line, so this may consume the exit event from @reader.
 */
void graph_print(struct trace_seq *out, struct tep_handle *tep,
		 const struct graph_keys *keys, struct event_reader *reader,
		 const struct graph_call *call)
{
	struct graph_call exit;

	if (call->is_exit) {
		print_duration(out, call->duration);
		print_indent(out, call);
		trace_seq_putc(out, '}');
	} else if (take_leaf_exit(keys, reader, call, &exit)) {
		print_duration(out, exit.duration);
		print_indent(out, call);
		print_function(out, tep, &exit, "();");
	} else {
		trace_seq_printf(out, "%*s",
				 (int)strlen("+  us ") + DURATION_WIDTH, "");
		print_indent(out, call);
		print_function(out, tep, call, "() {");
	}
}
