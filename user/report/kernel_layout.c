// SPDX-License-Identifier: GPL-2.0-only
#include "report/kernel_layout.h"

#define RESCHED_LAZY 0x02
#define RESCHED_TASK 0x04
#define RESCHED_PREEMPT 0x20
#define SOFTIRQS_OFF 0x80

static bool has(u8 flags, u8 bit)
{
	return flags & bit;
}

static char letter_of_context(u8 flags)
{
	if (flags & RECORD_IN_NMI)
		return flags & RECORD_IN_HARDIRQ ? 'Z' : 'z';
	return ".shH"[has(flags, RECORD_IN_SOFTIRQ) +
		      2 * has(flags, RECORD_IN_HARDIRQ)];
}

/* libtraceevent's column lacks the kernel's newer letters and its last digit. */
static void print_flags(struct trace_seq *line, const struct event *event)
{
	static const char digits[] = ".123456789abcdef";
	u8 flags = event->record.data[RECORD_FLAGS];
	u8 counts = event->record.data[RECORD_PREEMPT_COUNT];

	trace_seq_printf(line, "%c%c%c%c%c",
			 ".dbD"[has(flags, RECORD_IRQS_OFF) +
				2 * has(flags, SOFTIRQS_OFF)],
			 ".npNlbLB"[has(flags, RESCHED_TASK) +
				    2 * has(flags, RESCHED_PREEMPT) +
				    4 * has(flags, RESCHED_LAZY)],
			 letter_of_context(flags), digits[counts & 0xf],
			 digits[counts >> 4]);
}

static void print_function(struct trace_seq *line, struct tep_event *format,
			   struct tep_record *record, const char *field)
{
	unsigned long long address = 0;
	const char *name;

	tep_get_field_val(NULL, format, field, record, &address, 0);
	name = tep_find_function(format->tep, address);
	if (name)
		trace_seq_puts(line, name);
	else
		trace_seq_printf(line, "0x%llx", address);
}

/* Prints the start of a line. Returns false if the event's own text is to follow. */
bool kernel_layout_begin(struct trace_seq *line,
			 const struct graph_printer *graph,
			 const struct event *event, struct tep_event *format,
			 struct tep_record *record)
{
	struct graph_call call;

	if (graph_read_call(&graph->keys, event, &call)) {
		trace_seq_printf(line, " %u) ", event->cpu);
		return false;
	}
	tep_print_event(format->tep, line, record, "%16s-%-7d [%03d] ",
			TEP_PRINT_COMM, TEP_PRINT_PID, TEP_PRINT_CPU);
	print_flags(line, event);
	if (trace_clock_of(event->trace, event->instance)->frequency)
		tep_print_event(format->tep, line, record,
				" %6.1000d: ", TEP_PRINT_TIME);
	else
		trace_seq_printf(line, " %12llu: ", record->ts);

	if (event_class_is(event->class, "ftrace", "function")) {
		print_function(line, format, record, "ip");
		trace_seq_puts(line, " <-");
		print_function(line, format, record, "parent_ip");
		return true;
	}
	/* The kernel has no plugins, and does not name ftrace's own events. */
	if (!streq(format->system, "ftrace")) {
		format->flags |= TEP_EVENT_FL_NOHANDLE;
		trace_seq_printf(line, "%s: ", format->name);
	}
	return false;
}
