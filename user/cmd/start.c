// SPDX-License-Identifier: GPL-2.0-only
/* `ringtap start`: records in the background. */
#include <unistd.h>

#include "cmd/ctf_options.h"
#include "cmd/format_options.h"
#include "cmd/output_options.h"
#include "cmd/record_options.h"
#include "cmd/unused_options.h"
#include "daemon/registry.h"
#include "daemon/server.h"
#include "ftrace/mount.h"
#include "ftrace/tracer.h"
#include "util/log.h"

#define DEFAULT_SNAPSHOT_DIR "snapshots"

/*
 * Paths must be absolute, because the daemon changes to / so that it does not
 * keep the current directory's file system busy. @made owns the new string.
 */
static void make_absolute(const char **path, struct strings *made)
{
	char *here __autofree = get_current_dir_name();

	if (!*path || !**path || **path == '/' || !here)
		return;
	vec_push(made, xasprintf("%s/%s", streq(here, "/") ? "" : here, *path));
	*path = made->items[made->count - 1];
}

static int choose_snapshot_format(struct record_options *options)
{
	if (!has_snapshot_trigger(options))
		return 0;
	options->snapshot_dir = options->snapshot_dir ?: DEFAULT_SNAPSHOT_DIR;
	options->format = options->format ?:
					    format_with(needed_feature(options));
	return default_output_format(&options->format) ?:
		       options->format->check(&options->write);
}

static int choose_output(struct record_options *options, struct target *target,
			 struct strings *paths)
{
	if (options->instances.count)
		return fail("a recording has one instance");
	options->is_flight = !options->output;
	if (target_kind_of(options->output) == TARGET_PIPE)
		return fail(
			"a background recording has no standard output; use `ringtap record -o -`");
	if (target_kind_of(options->output) == TARGET_DISK)
		make_absolute(&options->output, paths);
	if (options->is_flight ?
		    choose_snapshot_format(options) :
		    target_choose(target, options->output, options->format,
				  &options->write))
		return -1;

	if (!options->is_flight)
		options->format = target->dest.format;
	make_absolute(&options->snapshot_dir, paths);
	make_absolute(&options->temp_dir, paths);
	if (output_options_check(options, options->format))
		return -1;

	warn_of_unused_in_recording(
		options,
		options->is_flight ?
			"on a flight recorder, which reads only for a snapshot" :
			NULL);
	warn_of_unused_for_format(options->format, options->is_flight);
	return 0;
}

static int start(struct record_options *options, struct target *target)
{
	const char *tracer = options->ftrace.tracer;

	if (tracefs_check_access() || registry_check_access() ||
	    (tracer && tracer_check(tracer)))
		return EXIT_FAILURE;
	if (check_format(needed_feature(options), options->format))
		return EXIT_USAGE;
	return daemon_run(options, target);
}

static int run(const struct command *command, int argc, char **argv)
{
	struct target target = NO_TARGET;
	struct record_options options;
	struct strings paths = {};
	int status = record_options_read(command, argc, argv, &options) ?:
			     choose_output(&options, &target, &paths);

	status = status ? status_of_bad_options(status) :
			  start(&options, &target);
	target_close(&target);
	strings_free(&paths);
	record_options_free(&options);
	return status;
}

const struct command start_command = {
	.name = "start",
	.synopsis = "[OPTIONS] [--] [COMMAND...]",
	.summary = "Record in the background, to an output or in memory",
	.options = { daemon_option_table, output_option_table,
		     format_option_table, long_recording_option_table,
		     ctf_option_table, record_option_table,
		     verbose_option_table },
	.refused = record_refused_table,
	.abbreviations = ctf_abbreviation_table,
	.takes_command = true,
	.run = run,
};
