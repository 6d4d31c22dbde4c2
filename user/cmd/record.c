// SPDX-License-Identifier: GPL-2.0-only
/* `ringtap record`: records in the foreground. */
#include "cmd/ctf_options.h"
#include "cmd/format_options.h"
#include "cmd/output_options.h"
#include "cmd/profile_options.h"
#include "cmd/record.h"
#include "cmd/record_options.h"
#include "cmd/unused_options.h"
#include "record/group.h"
#include "record/instance_traces.h"
#include "record/recorder.h"
#include "util/log.h"

static int record(struct session *session, struct target *target)
{
	const struct record_options *options = session->options;
	struct recorder rec;

	/*
	 * This comes after session_init(), so that a missing tracer is reported
	 * before an unsuitable format.
	 */
	if (check_format(needed_feature(options), target->dest.format))
		return EXIT_USAGE;
	if (recorder_start(&rec, session, target))
		return EXIT_FAILURE;
	ending_announce(&session->ending);
	return recorder_finish(&rec, session_run(session));
}

static int check_options(const struct record_options *options,
			 const struct target *target)
{
	const struct format *format = target->dest.format;

	if (options->instances.count &&
	    (instance_traces_check_output(target) ||
	     check_format(needed_feature(options), format)))
		return -1;
	if (options->instances.count &&
	    (options->rotate_size || options->rotate_time))
		return fail(
			"a chunk holds one instance; give each -B to a `ringtap start --name NAME -o OUT` of its own");
	if (options->keep_count && !options->rotate_size &&
	    !options->rotate_time)
		return fail("--keep needs --rotate-size or --rotate-time");
	if (output_options_check(options, format))
		return -1;

	warn_of_unused_in_recording(options, NULL);
	if (!options->is_temporary)
		warn_of_unused_for_format(format, false);
	if (target_kind_of(options->output) != TARGET_COLLECTOR)
		warn_if_given(
			"--name",
			"on `record` without a collector; `ringtap start` makes a recording that other commands can control");
	return 0;
}

/*
 * Returns the exit status. If the recording has a command, *@command_pid is set to
 * its process.
 */
int record_with(struct record_options *options, s32 *command_pid)
{
	struct target target = NO_TARGET;
	struct session session;
	int status = target_choose(&target, options->output, options->format,
				   &options->write);

	status = status ?: check_options(options, &target);
	options->format = target.dest.format;
	if (status) {
		status = status_of_bad_options(status);
	} else if (options->instances.count) {
		status = group_record(options, &target, command_pid);
	} else {
		status = session_init(&session, options);
		*command_pid = session.workload.pid;
		status = status ? EXIT_FAILURE : record(&session, &target);
		session_free(&session);
	}
	target_close(&target);
	return status;
}

/*
 * Like record_with(), for a command line. With @is_temporary, the summary leaves out
 * what is about the stored trace.
 */
int record_run(int argc, char **argv, bool is_temporary, s32 *command_pid)
{
	struct record_options options;
	int status = record_options_read(&record_command, argc, argv, &options);

	options.is_temporary = is_temporary;
	status = status ? status_of_bad_options(status) :
			  record_with(&options, command_pid);
	record_options_free(&options);
	return status;
}

static int run(const struct command *command, int argc, char **argv)
{
	s32 command_pid;

	return record_run(argc, argv, false, &command_pid);
}

const struct command record_command = {
	.name = "record",
	.synopsis = "[OPTIONS] [--] [COMMAND...]",
	.summary = "Record the kernel to a CTF trace or a trace.dat",
	.options = { output_option_table, format_option_table,
		     long_recording_option_table, ctf_option_table,
		     record_option_table, verbose_option_table,
		     record_profile_option_table, profile_option_table },
	.refused = record_refused_table,
	.abbreviations = ctf_abbreviation_table,
	.takes_command = true,
	.run = run,
};
