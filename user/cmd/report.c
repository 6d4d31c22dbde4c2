// SPDX-License-Identifier: GPL-2.0-only
/* `ringtap report`: prints a stored trace. */
#include <signal.h>
#include <unistd.h>

#include "cmd/report_input.h"
#include "cmd/report_query.h"
#include "convert/slice.h"
#include "format/dat/file.h"
#include "format/dat/reader.h"
#include "profile/summary.h"
#include "util/layout.h"
#include "util/log.h"
#include "util/terminal.h"

static bool has_task(const struct trace *trace, const char *comm)
{
	char *line_end __autofree = xasprintf(" %s\n", comm);
	u32 instance;

	for (instance = 0; instance <= trace->instances.count; instance++)
		if (strstr(buf_text(&trace_machine_of(trace, instance)
					     ->texts[TEXT_CMDLINES]),
			   line_end))
			return true;
	return false;
}

static void warn_of_unused(const struct trace *trace,
			   const struct report_options *options)
{
	u32 absent_cpu = cpus_next(&options->cpus, trace->nr_cpus);
	char **comm;

	vec_for_each(comm, &options->text.selection.comms)
		if (!has_task(trace, *comm))
			warning("the trace has no task named '%s'; `ringtap info --json` lists the tasks",
				*comm);
	if (trace->texts[TEXT_LATENCY].size)
		warn_if_given(
			"-t -R -r -n -O -w -F -I -S --pid --comm --cpu --from --to --boundary --ts-diff --align-ts --ts-offset --ts2secs --ts2ns --raw-ts",
			"on the text report of a latency tracer");
	else if (absent_cpu < MAX_CPUS)
		warning("the trace has no CPU %u: it has %u", absent_cpu,
			trace->nr_cpus);
}

static void add_head(struct text_printer *printer, const struct buf *head,
		     const struct report_selection *selection)
{
	struct buf text __autobuf = {};

	if (is_given("-T")) {
		filters_describe(&selection->wanted, &text);
		filters_describe(&selection->unwanted, &text);
	}
	buf_puts(&text, head->data);
	text_add(printer, text.data, text.size);
}

static int print_profile(const struct trace *trace, struct event_reader *reader,
			 const struct buf *head,
			 const struct report_options *options)
{
	struct machine_teps *teps = machine_teps_open(trace,
						      &options->text.tep);
	struct selector *selector = selector_open(&options->text.selection,
						  teps, reader);
	struct buf text __autobuf = {};
	int err;

	if (layout_is_3_4())
		print_stored_hooks(trace, &text);
	buf_puts(&text, buf_text(head));
	err = selector ? profile_events(trace, reader, selector,
					&options->profile, &text) :
			 -1;
	selector_close(selector);
	machine_teps_close(teps);
	return err ?: print_text(&text);
}

static int print_events(const struct trace *trace, struct event_reader *reader,
			const struct buf *head,
			const struct report_options *options)
{
	struct text_printer *printer;
	int ret;

	plugin_options_apply(&options->text.tep.plugins, &trace->schema);
	printer = text_open(trace, reader, &options->text);
	if (!printer)
		return -1;
	if (!options->text.json)
		add_head(printer, head, &options->text.selection);
	ret = text_print(printer, END_OF_TRACE) ?: text_finish(printer);
	text_close(printer);
	return ret;
}

static int print_input(struct input *input, const struct buf *head,
		       const struct report_options *options)
{
	const struct trace *trace = &input->trace;
	struct event_reader reader = {};
	struct packet_source **stream;
	int ret;

	warn_of_unused(trace, options);
	vec_for_each(stream, &input->streams)
		if (!options->has_cpus ||
		    cpus_have(&options->cpus, (*stream)->cpu))
			event_reader_add_stream(&reader, trace, *stream);

	ret = options->is_profile ?
		      print_profile(trace, &reader, head, options) :
		      print_events(trace, &reader, head, options);
	event_reader_free(&reader);
	return ret < 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}

static int print_range(struct input *input,
		       const struct report_options *options)
{
	const struct slice_options slice = {
		.range = options->range, .style = input->trace.schema.style
	};
	const struct buf *latency = &input->trace.texts[TEXT_LATENCY];
	struct buf head __autobuf = {};
	struct input *part;
	int status;

	if (latency->size && options->text.json) {
		log_error(
			0,
			"%s holds the text report of a latency tracer, and no events; leave out --json",
			options->traces.arguments.items[0]);
		return EXIT_FAILURE;
	}
	print_cpu_counts(input, &head);
	buf_puts(&head, buf_text(latency));
	if (!slice_is_wanted(&slice))
		return print_input(input, &head, options);
	part = slice_open(input, &slice);
	if (!part)
		return EXIT_FAILURE;
	status = print_input(part, &head, options);
	part->close(part);
	return status;
}

/*
 * trace-cmd counts in microseconds only if the trace names its clock, and no option
 * has replaced that clock.
 */
static u64 choose_difference_unit(struct input *input,
				  const struct report_options *options)
{
	const struct dat_file *file = dat_file_of(input);

	if (options->text.tep.nanoseconds || is_given("--ts2secs") ||
	    is_given("--ts2ns") || (file && !file->has_clock))
		return 1;
	return NS_PER_US;
}

static int print_traces(struct report_options *options)
{
	struct input *input = report_open_all(options);
	int status;

	if (!input)
		return EXIT_FAILURE;
	if (is_given("--ts-diff"))
		options->text.difference_unit = choose_difference_unit(input,
								       options);
	status = print_range(input, options);
	input->close(input);
	return status;
}

static int run(const struct command *command, int argc, char **argv)
{
	struct report_options options = {};
	int status = report_options_read(command, argc, argv, &options);

	signal(SIGPIPE, SIG_IGN);
	if (status)
		status = status_of_bad_options(status);
	else if (options.query)
		status = report_answer_query(&options) ? EXIT_FAILURE :
							 EXIT_SUCCESS;
	else
		status = print_traces(&options);
	report_options_free(&options);
	return status;
}

const struct command report_command = {
	.name = "report",
	.synopsis = "[OPTIONS] [TRACE...]",
	.summary = "Print traces as text or as JSON",
	.options = { report_option_table, verbose_option_table,
		     report_profile_option_table, profile_option_table },
	.refused = report_refused_table,
	.abbreviations = report_abbreviations,
	.run = run,
};
