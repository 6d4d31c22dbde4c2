// SPDX-License-Identifier: GPL-2.0-only
/* `ringtap profile`: records to a temporary trace, and prints its profile. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/stat.h>

#include "cmd/live_trace.h"
#include "cmd/output_options.h"
#include "cmd/profile_options.h"
#include "cmd/record.h"
#include "cmd/record_options.h"
#include "ftrace/tracer.h"
#include "output/path_kind.h"
#include "profile/summary.h"
#include "util/io.h"
#include "util/log.h"
#include "util/private_file.h"
#include "util/terminal.h"

static const struct cli_option output_table[] = {
	{ .help = "Output" },
	{ 'o', "output", "FILE", "write the profile to this file" },
	{ OPT_TEMP, "temp", "DIR", "the directory for the temporary trace" },
	{},
};

/* @file is the argument of -o, or NULL. @text is the profile. */
struct profile_run {
	struct record_options options;
	const char *file;
	struct buf text;
};

static int record(void *context, const char *path)
{
	struct record_options *options =
		&((struct profile_run *)context)->options;
	s32 command_pid;

	options->output = path;
	options->format = ctf_format;
	options->is_temporary = true;
	return record_with(options, &command_pid);
}

static int read_profile(void *context, const char *path)
{
	const struct input_options reading = { .work = "reading" };
	struct input *input = open_trace(path, &reading);
	struct profile_run *job = context;
	struct event_reader reader = {};
	int err;

	if (!input)
		return -1;
	event_reader_add_input(&reader, input);
	err = profile_events(&input->trace, &reader, NULL,
			     &job->options.profile, &job->text);
	event_reader_free(&reader);
	input->close(input);
	return err;
}

static int write_file(const struct profile_run *job, int fd)
{
	struct stat info;

	if (!fstat(fd, &info) && S_ISREG(info.st_mode) && ftruncate(fd, 0))
		return fail_with(errno, "cannot write to %s", job->file);
	return write_text(fd, &job->text, job->file);
}

static int write_profile(const struct profile_run *job, int fd)
{
	signal(SIGPIPE, SIG_IGN);
	if (job->file)
		return write_file(job, fd);
	if (is_given("--stderr"))
		return write_text(STDERR_FILENO, &job->text, "standard error");
	return print_text(&job->text);
}

/* A profile shows kernel addresses, so a new file is private, like a trace. */
static int open_file(const char *path)
{
	int fd = create_private_file(AT_FDCWD, path);

	if (fd != -EEXIST)
		return fd;
	fd = open(path, O_WRONLY | O_CLOEXEC);
	return fd < 0 ? -errno : fd;
}

/*
 * The file is opened first, so that a bad path does not waste a recording. It keeps
 * its old content until there is a profile.
 */
static int profile(struct profile_run *job)
{
	const struct live_trace trace = { .temp_dir = job->options.temp_dir,
					  .record = record,
					  .read = read_profile,
					  .context = job };
	enum path_kind kind = job->file ? path_kind_of(job->file) : PATH_OTHER;
	int fd __autoclose = job->file ? open_file(job->file) : -1;
	int status;

	if (job->file && kind == PATH_TRACE) {
		log_error(
			0,
			"%s is a trace, and -o would replace it with text; `ringtap record --profile` writes a trace",
			job->file);
		return EXIT_FAILURE;
	}
	if (job->file && fd < 0) {
		log_error(fd, "cannot write to %s", job->file);
		return EXIT_FAILURE;
	}
	status = live_trace_run(&trace);
	if (!status || status == EXIT_EVENTS_LOST)
		return write_profile(job, fd) ? EXIT_FAILURE : status;
	if (kind == PATH_MISSING)
		unlink(job->file);
	return status;
}

static int check_options(const struct profile_run *job)
{
	const struct record_options *options = &job->options;

	if (tracer_is_latency(options->ftrace.tracer))
		return fail(
			"the %s tracer gives only a report, and no events for a profile; use `ringtap record -o trace.dat`",
			options->ftrace.tracer);
	warn_if_given("--context --proc-map", "on a profile");
	if (job->file)
		warn_if_given("--stderr", "with -o");
	return 0;
}

static int run(const struct command *command, int argc, char **argv)
{
	struct profile_run job = {};
	int status = record_options_read(command, argc, argv, &job.options);
	const char *output = job.options.output;

	job.file = output && !streq(output, "-") ? output : NULL;
	status = status ?: check_options(&job);
	status = status ? status_of_bad_options(status) : profile(&job);
	record_options_free(&job.options);
	buf_free(&job.text);
	return status;
}

const struct command profile_command = {
	.name = "profile",
	.synopsis = "[OPTIONS] [--] [COMMAND...]",
	.summary = "Record, and show where each task spent its time",
	.options = { output_table, record_profile_option_table,
		     profile_option_table, record_option_table,
		     verbose_option_table },
	.refused = record_refused_table,
	.takes_command = true,
	.run = run,
};
