// SPDX-License-Identifier: GPL-2.0-only
/* `ringtap hist`: counts the events and functions of a stored trace by their callers. */
#include <signal.h>
#include <unistd.h>

#include "cmd/command.h"
#include "merge/merge.h"
#include "profile/hist.h"
#include "profile/summary.h"
#include "util/log.h"
#include "util/terminal.h"

#define OPT_SALVAGE FIRST_LONG_OPTION

static const struct cli_option options_table[] = {
	{ .help = "Options" },
	{ 'i', "input", "TRACE",
	  "by default, the newer of trace.ctf and trace.dat" },
	{ 'P', NULL, NULL, "count all tasks together" },
	{ OPT_SALVAGE, "salvage", NULL, "skip damaged parts of the trace" },
	{},
};

struct hist_options {
	struct trace_list traces;
	struct input_options input;
	bool joins_tasks;
};

static int take_option(void *context, int id, char *text)
{
	struct hist_options *options = context;

	if (id == 'i')
		strings_add(&options->traces.arguments, text);
	options->joins_tasks |= id == 'P';
	options->input.salvage |= id == OPT_SALVAGE;
	return 0;
}

static int print_hist(const struct hist_options *options)
{
	struct input *input = open_traces(&options->traces, &options->input);
	struct buf text __autobuf = {};
	struct event_reader reader = {};
	int err;

	if (!input)
		return -1;
	event_reader_add_input(&reader, input);
	err = summary_check_trace(&input->trace) ?:
		      hist_events(&reader, options->joins_tasks, &text);
	event_reader_free(&reader);
	input->close(input);
	signal(SIGPIPE, SIG_IGN);
	return err ?: print_text(&text);
}

static int run(const struct command *command, int argc, char **argv)
{
	struct hist_options options = { .input.work = "reading" };
	int status = read_options_and_traces(command, argc, argv, take_option,
					     &options,
					     &options.traces.arguments);

	if (status)
		status = status_of_bad_options(status);
	else if (print_hist(&options))
		status = EXIT_FAILURE;
	strings_free(&options.traces.arguments);
	return status;
}

const struct command hist_command = {
	.name = "hist",
	.synopsis = "[OPTIONS] [TRACE...]",
	.summary = "Count the events and functions of a trace by their callers",
	.options = { options_table },
	.run = run,
};
