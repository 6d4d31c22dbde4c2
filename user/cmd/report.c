// SPDX-License-Identifier: GPL-2.0-only
/* `ringtap report`: prints a stored trace. */
#include <signal.h>

#include "cmd/command.h"
#include "cmd/values.h"
#include "convert/slice.h"
#include "merge/merge.h"
#include "report/printer.h"
#include "util/log.h"

enum {
	OPT_CPU = FIRST_LONG_OPTION,
	OPT_FROM,
	OPT_TO,
	OPT_SALVAGE,
	OPT_JSON,
};

static const struct cli_option options_table[] = {
	{ .help = "Options" },
	{ 'i', "input", "TRACE",
	  "by default, the newer of trace.ctf and trace.dat" },
	{ 't', NULL, NULL, "show times to the nanosecond" },
	{ 'l', NULL, NULL, "show the interrupt and preemption state" },
	{ 'R', NULL, NULL,
	  "show raw fields, without the event's print format" },
	{ OPT_JSON, "json", NULL, "print each event as a line of JSON" },
	{ OPT_CPU, "cpu", "LIST", "only these CPUs, such as 0,2-3" },
	{ OPT_FROM, "from", "TIME",
	  "start at this time, or at +TIME after the first event" },
	{ OPT_TO, "to", "TIME", "end at this time, in the same form" },
	{ 'F', NULL, "FILTER",
	  "only the events that match, as 'EVENT: FIELD == 1'" },
	{ 'v', NULL, NULL, "leave out the events that a later -F matches" },
	{ OPT_SALVAGE, "salvage", NULL, "skip damaged parts of the trace" },
	{},
};

struct report_options {
	struct trace_list traces;
	struct input_options input;
	struct text_options text;
	struct time_range range;
	bool negating;
	bool has_cpus;
	struct cpus cpus;
};

static int take_option(void *context, int id, char *text)
{
	struct report_options *options = context;

	if (id == 'i')
		strings_add(&options->traces.arguments, text);
	if (id == OPT_CPU && cpus_argument("--cpu", text, &options->cpus))
		return -1;
	if (id == OPT_FROM)
		return time_argument("--from", text, &options->range.from);
	if (id == OPT_TO)
		return time_argument("--to", text, &options->range.to);
	if (id == 'F')
		return filters_add(options->negating ? &options->text.unwanted :
						       &options->text.wanted,
				   text);
	options->has_cpus |= id == OPT_CPU;
	options->input.salvage |= id == OPT_SALVAGE;
	options->negating |= id == 'v';
	options->text.nanoseconds |= id == 't';
	options->text.latency |= id == 'l';
	options->text.raw |= id == 'R';
	options->text.json |= id == OPT_JSON;
	return 0;
}

static void warn_of_unused(const struct trace *trace,
			   const struct report_options *options)
{
	u32 absent_cpu = cpus_next(&options->cpus, trace->nr_cpus);

	warn_unless_followed("-v", "-F");
	if (options->text.json)
		warn_if_given("-t -l -R",
			      "with --json, which always has that detail");
	if (trace->texts[TEXT_LATENCY].size)
		warn_if_given("-t -R -F --cpu --from --to",
			      "on the text report of a latency tracer");
	else if (absent_cpu < MAX_CPUS)
		warning("the trace has no CPU %u: it has %u", absent_cpu,
			trace->nr_cpus);
}

static int print_input(struct input *input, const struct buf *head,
		       const struct report_options *options)
{
	const struct trace *trace = &input->trace;
	struct event_reader reader = {};
	struct packet_source **stream;
	struct text_printer *printer;
	int ret;

	warn_of_unused(trace, options);
	vec_for_each(stream, &input->streams)
		if (!options->has_cpus ||
		    cpus_have(&options->cpus, (*stream)->cpu))
			event_reader_add_stream(&reader, trace, *stream);

	printer = text_open(trace, &reader, &options->text);
	if (printer && !options->text.json)
		text_add(printer, head->data, strlen(head->data));
	ret = printer ? text_print(printer, END_OF_TRACE) : -1;
	text_close(printer);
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
	int status = read_options_and_traces(command, argc, argv, take_option,
					     &options,
					     &options.traces.arguments);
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
	strings_free(&options.traces.arguments);
	filters_free(&options.text.wanted);
	filters_free(&options.text.unwanted);
	return status;
}

const struct command report_command = {
	.name = "report",
	.synopsis = "[OPTIONS] [TRACE...]",
	.summary = "Print traces as text or as JSON",
	.options = { options_table },
	.run = run,
};
