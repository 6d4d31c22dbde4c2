// SPDX-License-Identifier: GPL-2.0-only
/* `ringtap info`: prints a summary of a stored trace. */
#include <stdio.h>

#include "analysis/info/overview.h"
#include "cmd/command.h"
#include "cmd/values.h"
#include "merge/merge.h"
#include "util/log.h"

enum {
	OPT_JSON = FIRST_LONG_OPTION,
	OPT_TOP,
	OPT_SALVAGE,
};

static const struct cli_option options_table[] = {
	{ .help = "Options" },
	{ 'i', "input", "TRACE",
	  "by default, the newer of trace.ctf and trace.dat" },
	{ OPT_JSON, "json", NULL, "print JSON, with every event and task" },
	{ OPT_TOP, "top", "N", "list this many events, tasks and losses (10)" },
	{ OPT_SALVAGE, "salvage", NULL, "skip damaged parts of the trace" },
	{},
};

struct info_options {
	struct trace_list traces;
	struct input_options input;
	bool json;
	u64 top;
};

static int take_option(void *context, int id, char *text)
{
	struct info_options *options = context;

	if (id == 'i')
		strings_add(&options->traces.arguments, text);
	if (id == OPT_TOP)
		return top_argument(text, &options->top);
	options->json |= id == OPT_JSON;
	options->input.salvage |= id == OPT_SALVAGE;
	return 0;
}

static int print_overview(const struct info_options *options)
{
	char *path __autofree = trace_list_label(&options->traces);
	struct input *input = open_traces(&options->traces, &options->input);
	struct trace_stats stats;
	const struct overview overview = { path, input, &stats, options->top };
	struct buf text __autobuf = {};
	struct event_reader reader = {};
	int err;

	if (!input)
		return -1;
	event_reader_add_input(&reader, input);
	err = trace_stats_collect(&stats, input, &reader);
	if (!err && options->json) {
		overview_print_json(&overview);
	} else if (!err) {
		overview_print_text(&text, &overview);
		fputs(text.data, stdout);
	}
	trace_stats_free(&stats);
	event_reader_free(&reader);
	input->close(input);
	return err;
}

static int run(const struct command *command, int argc, char **argv)
{
	struct info_options options = { .input.work = "reading",
					.top = DEFAULT_TOP };
	int status = read_options_and_traces(command, argc, argv, take_option,
					     &options,
					     &options.traces.arguments);

	if (!status && options.json)
		warn_if_given("--top",
			      "with --json; it limits only the tables of text");
	if (status)
		status = status_of_bad_options(status);
	else if (print_overview(&options))
		status = EXIT_FAILURE;
	strings_free(&options.traces.arguments);
	return status;
}

const struct command info_command = {
	.name = "info",
	.synopsis = "[OPTIONS] [TRACE...]",
	.summary =
		"Summarize a trace: its CPUs, events, tasks, losses and rate",
	.options = { options_table },
	.run = run,
};
