// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <poll.h>

#include "report/graph.h"
#include "report/json_line.h"
#include "report/printer.h"
#include "report/user_stack.h"
#include "schema/tep_guard.h"
#include "util/io.h"
#include "util/log.h"
#include "util/units.h"

#define NAME_WIDTH 20
#define FLUSH_THRESHOLD (64 * KIB)
#define STALL_CHECK_MS 200

struct text_printer {
	const struct trace *trace;
	struct event_reader *reader;
	struct graph_keys graph;
	struct machine_symbols_list symbols;
	/* NULL unless the output is JSON. */
	struct json_lines *json;
	const struct text_options *options;
	struct machine_teps *teps;
	/* NULL if every event is printed. */
	struct selector *selector;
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

static void print_head(struct text_printer *printer, struct tep_event *format,
		       u32 instance, struct tep_record *record)
{
	const struct text_options *options = printer->options;
	struct trace_seq *line = &printer->line;
	const char *name = format->name;
	int padding = NAME_WIDTH - (int)strlen(name);

	tep_print_event(format->tep, line, record,
			options->latency ? "%8.8s-%-5d %3d" :
					   "%16s-%-5d [%03d]",
			TEP_PRINT_COMM, TEP_PRINT_PID, TEP_PRINT_CPU);
	if (options->latency && options->raw)
		trace_seq_printf(line, "-0x%x",
				 tep_data_flags(format->tep, record));
	else if (options->latency)
		tep_print_event(format->tep, line, record, "%s",
				TEP_PRINT_LATENCY);

	if (!trace_clock_of(printer->trace, instance)->frequency)
		trace_seq_printf(line, "%12llu:", record->ts);
	else
		tep_print_event(format->tep, line, record,
				options->tep.nanoseconds ? " %9.1d:" :
							   " %6.1000d:",
				TEP_PRINT_TIME);
	trace_seq_printf(line, " %s: %*s", name, padding > 0 ? padding : 0, "");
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

/* Returns the field with the frames if the event is a user stack to be named. */
static struct tep_format_field *frames_to_name(
	const struct text_printer *printer, const struct event *event,
	struct tep_event *format)
{
	if (!format || printer->options->raw ||
	    !event->machine->texts[TEXT_MAPPINGS].size)
		return NULL;
	return user_stack_frames(format);
}

/* For a leaf call in a function graph, this also consumes the next event. */
static void print_event(struct text_printer *printer, const struct event *event)
{
	const struct event_class *class = event->class;
	struct trace_seq *line = &printer->line;
	u32 instance = event->instance;
	struct tep_format_field *frames;
	struct tep_record record;
	struct tep_event *format;
	struct graph_call call;
	bool is_graph = !printer->options->raw &&
			graph_read_call(&printer->graph, event, &call);

	format = machine_teps_load(printer->teps, event, &record);
	tep_guard_enter(class);
	trace_seq_reset(line);
	if (format)
		print_head(printer, format, instance, &record);
	frames = frames_to_name(printer, event, format);
	/*
	 * A graph reads ahead, and a user stack reads files. A fault there is
	 * not libtraceevent's.
	 */
	if (is_graph || frames)
		tep_guard_leave();
	if (!format && streq(class->system, NO_FORMAT_SYSTEM))
		trace_seq_printf(line, "[event type %u has no format]",
				 class->plan->id);
	else if (!format)
		trace_seq_printf(
			line,
			"[%s: libtraceevent cannot parse this event's format]",
			class->name);
	else if (is_graph)
		graph_print(line, format->tep, &printer->graph, printer->reader,
			    &call);
	else if (frames)
		user_stack_print(line,
				 machine_symbols_find(&printer->symbols,
						      event->machine)
					 ->user,
				 frames, &record, event->ticks,
				 event->machine->long_size);
	else
		tep_print_event(format->tep, line, &record, "%s",
				printer->options->raw ? TEP_PRINT_INFO_RAW :
							TEP_PRINT_INFO);

	trace_seq_terminate(line);
	if (line->len && line->buffer[line->len - 1] == '\n')
		line->len--;
	print_prefix(printer, instance);
	text_add(printer, line->buffer, strnlen(line->buffer, line->len));
	buf_puts(&printer->output, "\n");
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
		event = event_reader_next(reader);
		if (printer->selector && !event_is_loss(event) &&
		    !selector_accepts(printer->selector, event))
			continue;
		if (printer->json)
			json_lines_print(printer->json, event,
					 &printer->output);
		else if (event_is_loss(event))
			print_loss(printer, event);
		else
			print_event(printer, event);
		tep_guard_leave();
		ret = printer->output.size > FLUSH_THRESHOLD ? flush(printer) :
							       0;
		if (ret)
			return ret;
	}
	return flush(printer) ?: reader->error;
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
	graph_keys_init(&printer->graph, reader);
	printer->options = options;
	printer->is_terminal = isatty(STDOUT_FILENO);
	trace_seq_init(&printer->line);
	tep_guard_install(&printer->output, &printer->written);
	if (options->json)
		printer->json = json_lines_open(&printer->symbols);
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
	selector_close(printer->selector);
	machine_teps_close(printer->teps);
	trace_seq_destroy(&printer->line);
	json_lines_close(printer->json);
	machine_symbols_free(&printer->symbols);
	buf_free(&printer->output);
	free(printer);
}
