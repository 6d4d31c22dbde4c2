// SPDX-License-Identifier: GPL-2.0-only
/* `ringtap info`: sums a stored trace up. */
#include <stdio.h>

#include "analysis/info/overview.h"
#include "cmd/command.h"
#include "format/format.h"
#include "util/log.h"
#include "util/units.h"

#define DEFAULT_TOP 10

enum {
	OPT_JSON = FIRST_LONG_OPTION,
	OPT_TOP,
	OPT_SALVAGE,
};

static const struct cli_option options_table[] = {
	{ .help = "Options" },
	{ 'i', "input", "TRACE",
	  "by default, the newer of trace.ctf and trace.dat" },
	{ OPT_JSON, "json", NULL, "for programs, with every event and task" },
	{ OPT_TOP, "top", "N", "list this many events, tasks and losses (10)" },
	{ OPT_SALVAGE, "salvage", NULL, "step over damage" },
	{},
};

struct info_options {
	const char *path;
	bool json;
	u64 top;
	struct input_options input;
};

static int take_option(void *context, int id, char *text)
{
	struct info_options *options = context;

	if (id == 'i')
		return take_trace(&info_command, &options->path, text);
	if (id == OPT_TOP && !parse_number(text, 1, INT_MAX, &options->top))
		return fail("--top takes a number from 1 on, not '%s'", text);
	options->json |= id == OPT_JSON;
	options->input.salvage |= id == OPT_SALVAGE;
	return 0;
}

static int print_info(struct input *input, const struct info_options *options)
{
	struct task_names names = {};
	struct buf out __autobuf = {};
	struct trace_stats stats;
	const struct overview overview = { options->path, input, &stats, &names,
					   options->top };
	int err = trace_stats_collect(&stats, input);

	task_names_parse(&names, buf_text(&input->trace.texts[TEXT_CMDLINES]));
	if (!err && options->json)
		overview_print_json(&overview);
	else if (!err)
		overview_print_text(&out, &overview);
	fputs(buf_text(&out), stdout);
	task_names_free(&names);
	trace_stats_free(&stats);
	return err;
}

static int run(int argc, char **argv)
{
	struct info_options options = { .top = DEFAULT_TOP,
					.input = { .style.names = NAMES_FTRACE,
						   .work = "reading" } };
	int err = read_options_and_trace(&info_command, argc, argv, take_option,
					 &options, &options.path);
	struct input *input;

	if (err)
		return status_of_bad_options(err);

	if (options.json)
		warn_if_given("--top", "with --json, which lists everything");
	options.path = options.path ?: stored_default_path();
	input = stored_input_open_with(options.path, &options.input);
	if (!input)
		return EXIT_FAILURE;
	err = print_info(input, &options);
	input->close(input);
	return err ? EXIT_FAILURE : EXIT_SUCCESS;
}

const struct command info_command = {
	.name = "info",
	.synopsis = "[OPTIONS] [TRACE]",
	.summary = "Sum up a trace: its CPUs, events, tasks, losses and rate",
	.options = { options_table },
	.run = run,
};
