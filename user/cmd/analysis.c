// SPDX-License-Identifier: GPL-2.0-only
/* Creates a command, such as `ringtap info`, for each entry in analyses[]. */
#include "analysis/analyses.h"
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

static const struct cli_option input_table[] = {
	{ .help = "Options" },
	{ 'i', "input", "TRACE",
	  "by default, the newer of trace.ctf and trace.dat" },
	{},
};

static const struct cli_option salvage_table[] = {
	{ OPT_SALVAGE, "salvage", NULL, "skip damaged parts of the trace" },
	{},
};

/*
 * @json_table and @top_table are empty if the analysis has no help text for the
 * option, so the command then lacks the option.
 */
struct analysis_command {
	struct command command;
	const struct analysis *analysis;
	struct cli_option json_table[2];
	struct cli_option top_table[2];
};

struct settings {
	const struct command *command;
	struct analysis_run run;
	struct input_options input;
};

static int take_option(void *context, int id, char *text)
{
	struct settings *settings = context;

	if (id == 'i')
		return take_trace(settings->command, &settings->run.path, text);
	if (id == OPT_TOP &&
	    !parse_number(text, 1, INT_MAX, &settings->run.top))
		return fail("--top takes a number of 1 or more, not '%s'",
			    text);
	settings->run.json |= id == OPT_JSON;
	settings->input.salvage |= id == OPT_SALVAGE;
	return 0;
}

static int analyze(const struct analysis *analysis, struct analysis_run run,
		   const struct input_options *options)
{
	char *default_path __autofree = run.path ? NULL :
						   newest_default_trace();
	struct event_reader reader = {};
	struct input *input;
	int err;

	run.path = run.path ?: default_path;
	input = open_trace(run.path, options);
	if (!input)
		return -1;
	event_reader_add_input(&reader, input);
	run.input = input;
	run.reader = &reader;
	err = analysis->run(&run) ?: reader.error;
	event_reader_free(&reader);
	input->close(input);
	return err;
}

static int run(const struct command *command, int argc, char **argv)
{
	const struct analysis *analysis =
		container_of(command, struct analysis_command, command)
			->analysis;
	struct settings settings = { command, .run.top = DEFAULT_TOP,
				     .input.work = "reading" };
	int err = read_options_and_trace(command, argc, argv, take_option,
					 &settings, &settings.run.path);

	if (err)
		return status_of_bad_options(err);
	if (settings.run.json)
		warn_if_given("--top",
			      "with --json; it limits only the tables of text");
	return analyze(analysis, settings.run, &settings.input) ? EXIT_FAILURE :
								  EXIT_SUCCESS;
}

/* The commands are never freed. */
void add_analysis_commands(struct commands *commands)
{
	const struct analysis *const *row;

	for (row = analyses; *row; row++) {
		struct analysis_command *new = xzalloc(sizeof(*new));

		*new = (struct analysis_command){
			.command = {
				.name = (*row)->name,
				.synopsis = "[OPTIONS] [TRACE]",
				.summary = (*row)->summary,
				.options = { input_table, new->json_table,
					     new->top_table, salvage_table },
				.run = run,
			},
			.analysis = *row,
			.json_table = { { OPT_JSON, "json", NULL, (*row)->json_help } },
			.top_table = { { OPT_TOP, "top", "N", (*row)->top_help } },
		};
		vec_push(commands, &new->command);
	}
}
