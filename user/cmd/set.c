// SPDX-License-Identifier: GPL-2.0-only
/* `ringtap set`: changes a running recording, or else configures ftrace itself. */
#include <errno.h>
#include <sys/wait.h>

#include "cmd/buffers.h"
#include "cmd/set_options.h"
#include "daemon/client.h"
#include "daemon/registry.h"
#include "ftrace/lasting.h"
#include "ftrace/mount.h"
#include "ftrace/shared_instances.h"
#include "record/summary.h"
#include "util/log.h"

/**
 * struct part - the options for one instance, and what they change
 * @config: the options
 * @recording: the name of the recording, or NULL for ftrace itself
 */
struct part {
	struct ftrace_config *config;
	char *recording;
};

struct parts {
	struct part *items;
	size_t count;
};

/* A user who has only forgotten --name does not want to change ftrace itself. */
static int check_no_recording_is_meant(void)
{
	struct control_reply reply;
	struct strings names = {};
	char **name;
	int err = 0;

	registry_list(&names);
	vec_for_each(name, &names)
		if (!err && registry_state(*name) == ENTRY_ALIVE &&
		    !daemon_get_status(*name, &reply) &&
		    !reply.has_named_instance)
			err = fail(
				"there is no recording named '%s'; change another with --name %s, or ftrace itself with -B top",
				DEFAULT_NAME, *name);
	strings_free(&names);
	return err;
}

/* The options before the first -B may also be those that count for all instances. */
static int add_first_part(const struct record_options *options,
			  struct parts *parts)
{
	struct ftrace_config *config = options->instances.items;
	bool has_shared = config->no_function_trace || config->cmdlines_size ||
			  options->only_command;
	struct part part = { config };

	if (!has_own_settings(config) &&
	    (!has_shared || options->instances.count > 1)) {
		warn_if_given("--name",
			      "unless options come before the first -B");
		return 0;
	}
	if (is_given("--name"))
		part.recording = xstrdup(options->name);
	else if (registry_state(default_recording()) == ENTRY_ALIVE)
		part.recording = xstrdup(default_recording());
	else
		part.recording = recording_in_instance(TOP_NAME);
	vec_push(parts, part);
	return part.recording ? 0 : check_no_recording_is_meant();
}

static int find_parts(const struct record_options *options, struct parts *parts)
{
	const struct ftrace_configs *all = &options->instances;
	struct ftrace_config *config;

	if (add_first_part(options, parts))
		return -1;
	for (config = all->items + 1; config < all->items + all->count;
	     config++)
		vec_push(parts,
			 (struct part){ config, recording_in_instance(
							config->instance) });
	return 0;
}

static const char *instance_of(const struct part *part)
{
	return part->config->instance ?: TOP_NAME;
}

static int check_part(const struct parts *parts, const struct part *part)
{
	if (part != parts->items && !part->recording &&
	    !parts->items->recording &&
	    streq(instance_of(part), instance_of(parts->items)))
		return fail(
			"the options before the first -B are for the top instance too; put them after -B top");
	if (!part->recording)
		return 0;
	if (part->config->is_negated)
		return fail(
			"the recording named '%s' uses the instance %s; `ringtap reset -B %s -d` ends it and deletes the instance",
			part->recording, instance_of(part), instance_of(part));
	return check_for_recording(part->config, part->recording);
}

/* A command line is refused as a whole, before the first change. */
static int check_parts(const struct parts *parts)
{
	const struct part *part;

	vec_for_each(part, parts)
		if (check_part(parts, part))
			return EXIT_USAGE;
	vec_for_each(part, parts)
		if (part->config->is_negated &&
		    shared_instance_check_unused(instance_of(part)))
			return EXIT_FAILURE;
	return 0;
}

static bool configures_ftrace(const struct part *part)
{
	return !part->recording && !part->config->is_negated;
}

/* As in trace-cmd, the first -C is also for the instances that have none. */
static int configure_ftrace(struct lasting *lasting, const struct parts *parts,
			    pid_t only_task)
{
	const char *clock = NULL;
	const struct part *part;
	int err = lasting_open(lasting);

	vec_for_each(part, parts)
		clock = clock ?: part->config->clock;
	vec_for_each(part, parts) {
		if (err || !configures_ftrace(part))
			continue;
		part->config->clock = part->config->clock ?: clock;
		if (only_task)
			vec_push(&part->config->pids, only_task);
		log_set_subject(parts->count > 1 ? instance_of(part) : NULL);
		err = lasting_configure(lasting, part->config);
		log_set_subject(NULL);
	}
	return err;
}

static int change_recordings(const struct parts *parts)
{
	const struct part *part;

	vec_for_each(part, parts)
		if (part->recording &&
		    daemon_change(part->recording, part->config))
			return -1;
	return 0;
}

static int delete_instance(const char *name)
{
	struct instance instance;
	int err;

	if (shared_instance_take(&instance, name))
		return -1;
	err = rmdir(instance.path) ?
		      fail_with(errno, "cannot delete %s", instance.path) :
		      0;
	if (!err)
		note("deleted %s", instance.path);
	instance_close(&instance);
	return err;
}

/* ftrace comes first, because its changes can be undone if a recording refuses. */
static int change_all(const struct parts *parts, pid_t only_task)
{
	struct buf names __autobuf = {};
	const struct part *part;
	struct lasting lasting;
	int err = 0;

	vec_for_each(part, parts)
		if (configures_ftrace(part))
			buf_printf(&names, "%s%s", names.size ? ", " : "",
				   instance_of(part));
	if (names.size)
		err = configure_ftrace(&lasting, parts, only_task);
	err = err ?: change_recordings(parts);
	if (names.size)
		lasting_close(&lasting, !err);
	if (err)
		return -1;
	if (names.size)
		note("configured ftrace itself (%s), not a recording; `ringtap reset` undoes this",
		     names.data);

	vec_for_each(part, parts)
		if (part->config->is_negated)
			err |= delete_instance(instance_of(part));
	return err;
}

static int run_command(struct workload *workload)
{
	if (workload_launch(workload))
		return -1;
	if (!is_given("--fork") &&
	    waitpid(workload->pid, &workload->status, 0) > 0)
		workload->pid = 0;
	summary_print_command(workload);
	return 0;
}

static int set(const struct record_options *options, struct parts *parts)
{
	struct workload workload = {};
	int status;

	if (tracefs_check_access() || registry_check_access() ||
	    find_parts(options, parts))
		return EXIT_FAILURE;
	status = check_parts(parts);
	if (status)
		return status;
	if (!parts->count)
		note("there is nothing to set; see `ringtap set --help`");

	if (options->command &&
	    workload_prepare(&workload, options->command, options->user, false))
		return EXIT_FAILURE;
	if (change_all(parts, options->only_command ? workload.pid : 0) ||
	    (options->command && run_command(&workload))) {
		workload_end(&workload, false);
		return EXIT_FAILURE;
	}
	return EXIT_SUCCESS;
}

static int run(const struct command *command, int argc, char **argv)
{
	struct record_options options;
	int ret = set_options_read(command, argc, argv, &options);
	struct parts parts = {};
	struct part *part;

	ret = ret ? status_of_bad_options(ret) : set(&options, &parts);
	vec_for_each(part, &parts)
		free(part->recording);
	free(parts.items);
	record_options_free(&options);
	return ret;
}

const struct command set_command = {
	.name = "set",
	.synopsis = "[OPTIONS] [--] [COMMAND...]",
	.summary =
		"Change a running recording, or else configure ftrace itself",
	.options = { set_option_table, verbose_option_table },
	.refused = set_refused_table,
	.takes_command = true,
	.run = run,
};
