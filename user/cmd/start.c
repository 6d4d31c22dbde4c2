// SPDX-License-Identifier: GPL-2.0-only
/* `ringtap start`: records in the background. */
#include <unistd.h>

#include "cmd/buffers.h"
#include "cmd/ctf_options.h"
#include "cmd/format_options.h"
#include "cmd/output_options.h"
#include "cmd/profile_options.h"
#include "cmd/record_options.h"
#include "cmd/unused_options.h"
#include "daemon/client.h"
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

/* Each instance gets a flight recorder of its own, so they can share nothing. */
static int check_instances(const struct record_options *options)
{
	const char *option = options->output	    ? "-o" :
			     options->only_command  ? "-F" :
			     options->in_foreground ? "--foreground" :
			     has_snapshot_trigger(options) ?
						      "a snapshot trigger" :
						      NULL;

	return option ?
		       fail("with %s, start takes one instance; use `ringtap record`, or start each -B by itself",
			    option) :
		       0;
}

static int choose_output(struct record_options *options, struct target *target,
			 struct strings *paths)
{
	if (options->instances.count && check_instances(options))
		return -1;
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

/*
 * Returns the name for a recording in the instance of -B. That is the instance's
 * name if there are several, or if another recording has the default name.
 */
static char *choose_name(const struct record_options *options, bool has_others)
{
	const char *instance = options->ftrace.instance;
	bool is_named = is_given("--name");
	char *name;

	if (!instance || streq(instance, TOP_NAME))
		return xstrdup(is_named ? options->name : name_for_default());
	if (!has_others &&
	    (is_named || registry_state(default_recording()) != ENTRY_ALIVE))
		return xstrdup(options->name);
	name = is_named ? xasprintf("%s.%s", options->name, instance) :
			  xstrdup(instance);
	registry_mend_name(name);
	return name;
}

static int start(struct record_options *options, struct target *target,
		 bool has_others, struct strings *names)
{
	const char *tracer = options->ftrace.tracer;

	if (tracefs_check_access() || registry_check_access() ||
	    (tracer && tracer_check(tracer)))
		return EXIT_FAILURE;
	if (check_format(needed_feature(options), options->format))
		return EXIT_USAGE;
	vec_push(names, choose_name(options, has_others));
	options->name = names->items[names->count - 1];
	return daemon_run(options, target);
}

/* The last one runs the command. If one cannot start, the earlier ones are ended. */
static int start_instances(struct record_options *options,
			   struct target *target, struct strings *names)
{
	struct ftrace_configs *all = &options->instances;
	pid_t parent = getpid();
	int status = 0;
	size_t i;

	for (i = 0; i < all->count && !status; i++) {
		struct record_options one = options_of_instance(options,
								&all->items[i]);

		if (i < all->count - 1)
			one.command = NULL;
		status = start(&one, target, true, names);
		all->items[i] = one.ftrace;
		/* A daemon returns here too, when its recording has ended. */
		if (getpid() != parent)
			return status;
	}
	while (status && --i) {
		daemon_end_if_running(names->items[i - 1]);
		note("ended the recording named '%s'", names->items[i - 1]);
	}
	return status;
}

static int run(const struct command *command, int argc, char **argv)
{
	struct target target = NO_TARGET;
	struct record_options options;
	struct strings paths = {}, names = {};
	int status = record_options_read(command, argc, argv, &options) ?:
			     choose_output(&options, &target, &paths);

	if (status)
		status = status_of_bad_options(status);
	else if (options.instances.count)
		status = start_instances(&options, &target, &names);
	else
		status = start(&options, &target, false, &names);
	target_close(&target);
	strings_free(&paths);
	strings_free(&names);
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
		     verbose_option_table, record_profile_option_table,
		     profile_option_table },
	.refused = record_refused_table,
	.abbreviations = ctf_abbreviation_table,
	.takes_command = true,
	.run = run,
};
