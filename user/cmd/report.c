// SPDX-License-Identifier: GPL-2.0-only
/* `ringtap report`: prints a stored trace. */
#include <signal.h>
#include <unistd.h>

#include "cmd/report_options.h"
#include "convert/slice.h"
#include "profile/summary.h"
#include "util/log.h"

static void warn_of_unused(const struct trace *trace,
			   const struct report_options *options)
{
	u32 absent_cpu = cpus_next(&options->cpus, trace->nr_cpus);

	warn_unless_followed("-v", "-F");
	if (options->is_profile)
		warn_if_given("-t -l -R", "with --profile");
	else
		warn_if_given("-H -G --by-comm", "without --profile");
	if (options->text.json)
		warn_if_given("-t -l -R",
			      "with --json, which always has that detail");
	if (trace->texts[TEXT_LATENCY].size)
		warn_if_given("-t -R -F -I -S --pid --comm --cpu --from --to",
			      "on the text report of a latency tracer");
	else if (absent_cpu < MAX_CPUS)
		warning("the trace has no CPU %u: it has %u", absent_cpu,
			trace->nr_cpus);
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

	buf_puts(&text, buf_text(head));
	err = selector ? profile_events(trace, reader, selector,
					&options->profile, &text) :
			 -1;
	selector_close(selector);
	machine_teps_close(teps);
	return err ?: summary_write(&text, STDOUT_FILENO, "standard output");
}

static int print_events(const struct trace *trace, struct event_reader *reader,
			const struct buf *head,
			const struct report_options *options)
{
	struct text_printer *printer = text_open(trace, reader, &options->text);
	int ret;

	if (printer && !options->text.json)
		text_add(printer, head->data, strlen(head->data));
	ret = printer ? text_print(printer, END_OF_TRACE) : -1;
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

static int run(const struct command *command, int argc, char **argv)
{
	struct report_options options = {};
	int status = report_options_read(command, argc, argv, &options);
	struct input *input;

	if (status) {
		status = status_of_bad_options(status);
	} else {
		signal(SIGPIPE, SIG_IGN);
		input = open_traces(&options.traces, &options.input);
		status = input ? print_range(input, &options) : EXIT_FAILURE;
		if (input)
			input->close(input);
	}
	report_options_free(&options);
	return status;
}

const struct command report_command = {
	.name = "report",
	.synopsis = "[OPTIONS] [TRACE...]",
	.summary = "Print traces as text or as JSON",
	.options = { report_option_table, report_profile_option_table,
		     profile_option_table },
	.abbreviations = report_abbreviations,
	.run = run,
};
