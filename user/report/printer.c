// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <poll.h>

#include "report/graph.h"
#include "report/json_line.h"
#include "report/kernel_layout.h"
#include "report/printer.h"
#include "report/user_stack.h"
#include "report/wakeups.h"
#include "schema/tep_guard.h"
#include "util/io.h"
#include "util/layout.h"
#include "util/log.h"
#include "util/units.h"

#define NAME_WIDTH 20
#define FLUSH_THRESHOLD (64 * KIB)
#define STALL_CHECK_MS 200

struct text_printer {
	const struct trace *trace;
	struct event_reader *reader;
	struct graph_printer graph;
	struct machine_symbols_list symbols;
	/* NULL unless the output is JSON. */
	struct json_lines *json;
	const struct text_options *options;
	struct machine_teps *teps;
	/* NULL if every event is printed. */
	struct selector *selector;
	/* NULL without -w. */
	struct wakeups *wakeups;
	/* The time of the last event that was printed. */
	u64 last_time;
	/* The length of the longest instance name. */
	int prefix_width;
	bool is_terminal;
	struct buf output;
	/* The number of bytes of @output that have been written. */
	size_t written;
	struct trace_seq line;
};

/*
 * Appends @text to the output. On a terminal, control characters are escaped,
 * so that text from the traced system cannot control the terminal.
 */
void text_add(struct text_printer *printer, const char *text, size_t size)
{
	if (printer->is_terminal)
		buf_add_visible(&printer->output, text, size, "\n\t");
	else
		buf_add(&printer->output, text, size);
}

static int flush(struct text_printer *printer)
{
	const struct text_options *options = printer->options;
	struct pollfd out = { STDOUT_FILENO, POLLOUT };

	while (printer->written < printer->output.size) {
		size_t size = printer->output.size - printer->written;
		int err;

		if (options->should_stop) {
			while (!poll(&out, 1, STALL_CHECK_MS))
				if (options->should_stop(options))
					return TEXT_STALLED;
			/*
			 * After poll(), a larger write to a pipe could still
			 * block.
			 */
			size = min_u64(size, PIPE_BUF);
		}
		err = write_all(STDOUT_FILENO,
				printer->output.data + printer->written, size);
		if (err)
			return err == -EPIPE ?
				       TEXT_CLOSED :
				       fail_with(
					       err,
					       "cannot write to standard output");
		printer->written += size;
		if (options->bytes)
			*options->bytes += size;
	}
	printer->written = 0;
	buf_resize(&printer->output, 0);
	return 0;
}

static void print_flags(struct text_printer *printer, struct tep_handle *tep,
			struct tep_record *record)
{
	const struct text_options *options = printer->options;

	if (!options->latency && !layout_is_3_4())
		return;
	if (options->raw)
		trace_seq_printf(&printer->line, "-0x%x",
				 tep_data_flags(tep, record));
	else
		tep_print_event(tep, &printer->line, record,
				options->latency ? "%s" : " %s",
				TEP_PRINT_LATENCY);
}

/* Both times are rounded first, so the result fits the times that are shown. */
static void print_difference(struct text_printer *printer, u64 time)
{
	u64 unit = printer->options->difference_unit;
	u64 last = (printer->last_time + unit / 2) / unit;
	char text[32] = "";

	if (last)
		snprintf(text, sizeof(text), "(+%lld)",
			 (s64)((time + unit / 2) / unit - last));
	trace_seq_printf(&printer->line, " %-8s", text);
}

static void print_head(struct text_printer *printer, const struct event *event,
		       struct tep_event *format, struct tep_record *record)
{
	const struct text_options *options = printer->options;
	struct trace_seq *line = &printer->line;
	int padding = NAME_WIDTH - (int)strlen(format->name);

	tep_print_event(format->tep, line, record,
			options->latency ? "%8.8s-%-5d %3d" :
					   "%16s-%-5d [%03d]",
			TEP_PRINT_COMM, TEP_PRINT_PID, TEP_PRINT_CPU);
	print_flags(printer, format->tep, record);
	if (!trace_clock_of(printer->trace, event->instance)->frequency)
		trace_seq_printf(line, "%12llu:", record->ts);
	else
		tep_print_event(format->tep, line, record,
				options->tep.nanoseconds ? " %9.1d:" :
							   " %6.1000d:",
				TEP_PRINT_TIME);
	if (options->difference_unit)
		print_difference(printer, record->ts);
	trace_seq_printf(line, " %s: %*s", format->name,
			 padding > 0 ? padding : 0, "");
}

static void print_prefix(struct text_printer *printer, u32 instance)
{
	char *prefix __autofree = NULL;

	if (!printer->prefix_width)
		return;
	prefix = xasprintf(
		"%*s%c ", printer->prefix_width,
		instance ? printer->trace->instances.items[instance - 1].name :
			   "",
		instance ? ':' : ' ');
	text_add(printer, prefix, strlen(prefix));
}

static void print_loss(struct text_printer *printer, const struct event *event)
{
	print_prefix(printer, event->instance);
	if (event->loss.gap)
		buf_printf(&printer->output, "CPU:%u [EVENTS DROPPED]\n",
			   event->cpu);
	else
		buf_printf(&printer->output, "CPU:%u [%llu EVENTS DROPPED]\n",
			   event->cpu, event->loss.count);
}

/*
 * Returns false if libtraceevent is to print the fields. Otherwise @event may no longer
 * be valid.
 */
static bool print_built_in(struct text_printer *printer,
			   const struct event *event, struct tep_event *format,
			   struct tep_record *record)
{
	const struct text_options *options = printer->options;
	const struct trace *machine = event->machine;
	struct tep_format_field *frames;

	if (options->raw ||
	    !plugins_allow_built_in(&options->tep.plugins, format))
		return false;
	frames = machine->texts[TEXT_MAPPINGS].size ?
			 user_stack_frames(format) :
			 NULL;
	if (!frames)
		return graph_print(&printer->graph, event, format->tep,
				   &printer->line);
	user_stack_print(&printer->line,
			 machine_symbols_find(&printer->symbols, machine)->user,
			 frames, record, event->ticks, machine->long_size);
	return true;
}

static void print_without_format(struct trace_seq *line,
				 const struct event_class *class)
{
	if (streq(class->system, NO_FORMAT_SYSTEM))
		trace_seq_printf(line, "[event type %u has no format]",
				 class->plan->id);
	else
		trace_seq_printf(
			line,
			"[%s: libtraceevent cannot parse this event's format]",
			class->name);
}

/* For a leaf call in a function graph, this also consumes the next event. */
static void make_line(struct text_printer *printer, const struct event *event)
{
	struct tep_record record;
	struct tep_event *format = machine_teps_load(printer->teps, event,
						     &record);
	bool is_whole = false;

	if (!format) {
		print_without_format(&printer->line, event->class);
		return;
	}
	tep_guard_enter(event->class);
	if (printer->options->as_kernel)
		is_whole = kernel_layout_begin(&printer->line, &printer->graph,
					       event, format, &record);
	else
		print_head(printer, event, format, &record);
	/*
	 * A graph reads ahead, and a user stack reads files. A fault there is
	 * not libtraceevent's.
	 */
	tep_guard_leave();
	if (is_whole || print_built_in(printer, event, format, &record))
		return;
	tep_guard_enter(event->class);
	tep_print_event(format->tep, &printer->line, &record, "%s",
			printer->options->raw ? TEP_PRINT_INFO_RAW :
						TEP_PRINT_INFO);
	tep_guard_leave();
}

static void print_event(struct text_printer *printer, const struct event *event)
{
	struct trace_seq *line = &printer->line;
	struct buf latency __autobuf = {};
	u32 instance = event->instance;

	trace_seq_reset(line);
	if (printer->options->marks_subbuffers &&
	    event_reader_is_at_packet_start(event))
		trace_seq_printf(line, "CPU:%u [SUBBUFFER START]\n",
				 event->cpu);
	if (printer->wakeups)
		wakeups_follow(printer->wakeups, event, &latency);
	make_line(printer, event);

	trace_seq_terminate(line);
	if (line->len && line->buffer[line->len - 1] == '\n')
		line->len--;
	print_prefix(printer, instance);
	text_add(printer, line->buffer, strnlen(line->buffer, line->len));
	if (latency.size)
		buf_puts(&printer->output, latency.data);
	buf_puts(&printer->output, "\n");
}

static void print_item(struct text_printer *printer, const struct event *event)
{
	u64 time = printer->last_time;

	if (!event_is_loss(event)) {
		if (printer->selector &&
		    !selector_accepts(printer->selector, event))
			return;
		time = event_time(event);
	}
	if (printer->options->checks_order)
		check_time_order(event->cpu, printer->last_time, time);
	if (printer->json)
		json_lines_print(printer->json, event, &printer->output);
	else if (event_is_loss(event))
		print_loss(printer, event);
	else
		print_event(printer, event);
	printer->last_time = time;
}

/**
 * text_print() - print the events up to a timestamp
 * @printer: the printer
 * @until: the last timestamp to print, or END_OF_TRACE
 *
 * Return: 0 on success, -1 after an error message, TEXT_CLOSED or TEXT_STALLED.
 */
int text_print(struct text_printer *printer, u64 until)
{
	struct event_reader *reader = printer->reader;
	const struct event *event;
	int ret;

	event_reader_refill(reader);
	while ((event = event_reader_peek(reader)) && event->ticks <= until) {
		print_item(printer, event_reader_next(reader));
		tep_guard_leave();
		ret = printer->output.size > FLUSH_THRESHOLD ? flush(printer) :
							       0;
		if (ret)
			return ret;
	}
	return flush(printer) ?: reader->error;
}

/* Prints what follows the last event. Returns what text_print() does. */
int text_finish(struct text_printer *printer)
{
	if (printer->wakeups)
		wakeups_print_summary(printer->wakeups, &printer->output);
	return flush(printer);
}

/*
 * The caller owns the arguments, which must outlive the printer. If event
 * classes are added to @trace later, open a new printer.
 */
struct text_printer *text_open(const struct trace *trace,
			       struct event_reader *reader,
			       const struct text_options *options)
{
	struct text_printer *printer = xzalloc(sizeof(*printer));
	const struct trace_instance *instance;

	vec_for_each(instance, &trace->instances)
		printer->prefix_width = (int)max_u64(printer->prefix_width,
						     strlen(instance->name));
	printer->teps = machine_teps_open(trace, &options->tep);
	printer->trace = trace;
	printer->reader = reader;
	graph_printer_init(&printer->graph, reader, layout_is_3_4());
	printer->options = options;
	printer->is_terminal = isatty(STDOUT_FILENO);
	trace_seq_init(&printer->line);
	tep_guard_install(&printer->output, &printer->written);
	if (options->json)
		printer->json = json_lines_open(&printer->symbols);
	else if (options->shows_wakeups)
		printer->wakeups = wakeups_open(reader);
	if (report_selection_is_everything(&options->selection))
		return printer;
	printer->selector = selector_open(&options->selection, printer->teps,
					  reader);
	if (!printer->selector) {
		text_close(printer);
		return NULL;
	}
	return printer;
}

/* Call this after the mappings of a live trace have changed. */
void text_refresh_mappings(struct text_printer *printer)
{
	user_symbols_refresh(
		machine_symbols_find(&printer->symbols, printer->trace)->user);
}

void text_close(struct text_printer *printer)
{
	if (!printer)
		return;
	wakeups_close(printer->wakeups);
	selector_close(printer->selector);
	machine_teps_close(printer->teps);
	trace_seq_destroy(&printer->line);
	json_lines_close(printer->json);
	machine_symbols_free(&printer->symbols);
	buf_free(&printer->output);
	free(printer);
}
