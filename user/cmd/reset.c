// SPDX-License-Identifier: GPL-2.0-only
/* `ringtap reset`: removes ringtap's changes to tracefs, or resets the instances that are named. */
#include "cmd/reset_buffers.h"
#include "daemon/client.h"
#include "daemon/registry.h"
#include "ftrace/journal.h"
#include "ftrace/mount.h"
#include "ftrace/others.h"
#include "util/log.h"

struct reset_options {
	const char *name;
	struct reset_steps steps;
};

static int take_option(void *context, int id, char *text)
{
	struct reset_options *options = context;

	return id == 'q' || id == OPT_RECORDING_NAME ?
		       take_control_option(&options->name, id, text) :
		       reset_steps_take(&options->steps, id, text);
}

/*
 * Ends all recordings. They are signalled first, because a signal also reaches
 * foreground recordings and daemons of other ringtap versions.
 */
static void end_all(void)
{
	struct strings names = {};
	unsigned int count = journals_stop_recorders();
	char **name;

	registry_list(&names);
	vec_for_each(name, &names)
		daemon_end_if_running(*name);
	strings_free(&names);
	if (count)
		note("ended %u recording%s", count, count > 1 ? "s" : "");
	if (journals_replay(true))
		note("removed what earlier recordings had left in tracefs");
}

static void list_others(void)
{
	struct strings others = {};
	char **other;

	find_other_tracing(&others);
	vec_for_each(other, &others)
		note("left as it is: %s", *other);
	if (!others.count)
		note("nothing else is tracing through tracefs");
	strings_free(&others);
}

static bool has_steps(const struct reset_options *options)
{
	return options->steps.count || options->steps.kept_kinds;
}

static int reset(struct reset_options *options)
{
	if (registry_check_access())
		return -1;
	if (options->name)
		return end_recording(options->name);
	if (tracefs_check_access())
		return -1;
	if (has_steps(options))
		return reset_steps_run(&options->steps);
	end_all();
	list_others();
	return 0;
}

static int run(const struct command *command, int argc, char **argv)
{
	struct reset_options options = {};
	int ret = read_only_options(command, argc, argv, take_option, &options);

	if (!ret && options.name && has_steps(&options))
		ret = fail(
			"--name ends one recording, and the other options reset instances; give only one kind");
	ret = ret	      ? status_of_bad_options(ret) :
	      reset(&options) ? EXIT_FAILURE :
				EXIT_SUCCESS;
	free(options.steps.items);
	return ret;
}

const struct command reset_command = {
	.name = "reset",
	.synopsis = "[OPTIONS]",
	.summary =
		"End ringtap's recordings, and remove what it has left in tracefs",
	.options = { control_option_table, reset_option_table,
		     buffer_option_table },
	.run = run,
};
