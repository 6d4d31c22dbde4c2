// SPDX-License-Identifier: GPL-2.0-only
/*
 * Draws function_graph's events in trace-cmd's columns. libtraceevent has no
 * plugin for them, since a leaf needs a look at the next event.
 */
#include "report/graph.h"
#include "util/mem.h"

#define DURATION_WIDTH 7
#define INDENT 2

static unsigned long long value_of(struct tep_event *event,
				   struct tep_record *record, const char *field)
{
	unsigned long long value = 0;

	tep_get_any_field_val(NULL, event, field, record, &value, 0);
	return value;
}

/* With the option funcgraph-retaddr, the kernel writes the second kind. */
bool graph_is_entry(const char *event_name)
{
	return streq(event_name, "funcgraph_entry") ||
	       streq(event_name, "fgraph_retaddr_entry");
}

bool graph_is_leaf(struct tep_event *entry_event, struct tep_record *entry,
		   struct tep_event *next_event, struct tep_record *next)
{
	return next_event && streq(next_event->name, "funcgraph_exit") &&
	       value_of(entry_event, entry, "common_pid") ==
		       value_of(next_event, next, "common_pid") &&
	       value_of(entry_event, entry, "func") ==
		       value_of(next_event, next, "func");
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

static void print_indent(struct trace_seq *out, struct tep_event *event,
			 struct tep_record *record)
{
	trace_seq_printf(
		out, "|  %*s",
		(int)(value_of(event, record, "depth") & 0xfff) * INDENT, "");
}

static void print_function(struct trace_seq *out, struct tep_event *event,
			   struct tep_record *record, const char *after)
{
	unsigned long long address = value_of(event, record, "func");
	const char *name = tep_find_function(event->tep, address);

	if (name)
		trace_seq_printf(out, "%s%s", name, after);
	else
		trace_seq_printf(out, "%llx%s", address, after);
}

void graph_print_entry(struct trace_seq *out, struct tep_event *event,
		       struct tep_record *record)
{
	trace_seq_printf(out, "%*s", (int)strlen("+  us ") + DURATION_WIDTH,
			 "");
	print_indent(out, event, record);
	print_function(out, event, record, "() {");
}

/* A leaf's exit stands for its entry too. */
void graph_print_exit(struct trace_seq *out, struct tep_event *event,
		      struct tep_record *record, bool is_leaf)
{
	print_duration(out, value_of(event, record, "rettime") -
				    value_of(event, record, "calltime"));
	print_indent(out, event, record);
	if (is_leaf)
		print_function(out, event, record, "();");
	else
		trace_seq_putc(out, '}');
}
