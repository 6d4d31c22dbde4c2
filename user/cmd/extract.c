// SPDX-License-Identifier: GPL-2.0-only
/* `ringtap snapshot` and `extract`: write out the events held in memory. */
#include "cmd/command.h"
#include "cmd/format_options.h"
#include "cmd/output_options.h"
#include "cmd/unused_options.h"
#include "daemon/client.h"
#include "daemon/registry.h"
#include "record/recorder.h"
#include "record/summary.h"
#include "util/interrupt.h"
#include "util/log.h"

enum {
	OPT_DATE = FIRST_LONG_OPTION
};

static const struct cli_option snapshot_table[] = {
	{ .help = "Without an output" },
	{ 's', NULL, NULL,
	  "save a snapshot in memory, for `ringtap extract -s`" },
	{ 'r', NULL, NULL, "discard the saved snapshot" },
	{ 'f', NULL, NULL, "the same as -r" },
	{ 'q', "quiet", NULL, "print only warnings and errors" },
	{},
};

static const struct cli_option extract_table[] = {
	{ .help = "What to extract; with no flight recorder, ftrace's top buffer" },
	{ 'k', NULL, NULL, "do not stop or end the flight recorder" },
	{ 's', NULL, NULL,
	  "write the snapshot saved by `ringtap snapshot -s`" },
	{ 'B', NULL, "INSTANCE", "drain this ftrace instance, or 'top'" },
	{ 't', NULL, NULL, "the same as -B top" },
	{ OPT_DATE, "date", NULL,
	  "show wall-clock times in ftrace's own events" },
	{ 'q', "quiet", NULL, "print only warnings and errors" },
	{},
};

static const struct cli_option refused_table[] = {
	{ 'a', NULL, NULL, "extract one instance at a time, with -B" },
	{ 'c', NULL, NULL, "`ringtap convert --cpu` picks CPUs afterwards" },
	{ 'p', NULL, NULL, "leave it out, as the tracer is known" },
	{},
};

static const struct cli_option abbreviations_table[] = {
	{ OPT_COMPRESSION, "c", "NAME", "" }, {}
};

/* The command line. @options has the output and the instance to drain. */
struct extraction {
	struct record_options options;
	bool has_name;
	bool keeps;
	bool use_saved;
	bool drops_saved;
	bool frees_saved;
};

static int take_instance(struct ftrace_config *config, const char *name)
{
	if (config->instance && !streq(config->instance, name))
		return fail(
			"extract drains one instance, and was given %s and %s; run it for each, with an output of its own",
			config->instance, name);
	config->instance = name;
	return 0;
}

static int take_option(void *context, int id, char *text)
{
	struct extraction *job = context;
	const char *name = job->options.name;
	int err = is_output_option(id) ?
			  output_option_take(&job->options, id, text) :
			  0;

	if (id == 'B' || id == 't')
		err = take_instance(&job->options.ftrace,
				    id == 'B' ? text : "top");
	if (id == 'q')
		log_set_quiet(true);
	job->has_name |= job->options.name != name;
	job->options.show_date |= id == OPT_DATE;
	job->keeps |= id == 'k';
	job->use_saved |= id == 's';
	job->drops_saved |= id == 'r' || id == 'f';
	job->frees_saved |= id == 'f';
	return err;
}

/* Gives a CTF output the options of `start`, where the command line has none. */
static int choose_variant(const struct extraction *job,
			  const struct control_reply *reply,
			  struct write_options *options)
{
	if (!reply->takes_variant && (options->ctf_version == 2 ||
				      options->compression == COMPRESSION_ZSTD))
		return fail(
			"the recording named '%s' was started by an older ringtap, which cannot write %s; leave that out, and give it to `ringtap convert` afterwards",
			job->options.name,
			options->ctf_version == 2 ? "--ctf-version 2" :
						    "--compression zstd");
	if (!options->ctf_version && reply->variant.is_version_2)
		options->ctf_version = 2;
	if (reply->variant.is_compressed &&
	    (!options->has_compression ||
	     options->compression == COMPRESSION_ANY))
		options->compression = COMPRESSION_ZSTD;
	return 0;
}

/*
 * Writes a flight recorder's events to @target. `extract` ends the recorder
 * only after that has succeeded, so a failure loses no events.
 */
static int fetch(const struct extraction *job, struct target *target)
{
	const char *name = job->options.name;
	struct snapshot_figures figures;
	struct control_reply reply;

	if (daemon_request(name, CONTROL_STATUS, NULL, &reply))
		return EXIT_FAILURE;
	if (check_format(reply.status.needed_feature, target->dest.format))
		return EXIT_USAGE;
	if (target->dest.format == ctf_format &&
	    choose_variant(job, &reply, &target->dest.options))
		return EXIT_FAILURE;
	if (target->dest.format != ctf_format && reply.variant.is_compressed &&
	    !target->dest.options.has_compression)
		warning("the --compression of `ringtap start` is only for CTF; to compress %s, give it here too",
			target->dest.format->title);
	warn_if_given(
		"--date",
		"on what a flight recorder holds; give it to `ringtap start`");
	/*
	 * Ignore one interrupt: cleaning up would remove the work directory
	 * while the daemon is writing to it.
	 */
	if (target->kind == TARGET_DISK)
		interrupt_ignore_once();
	if (target_prepare(target, job->options.temp_dir) ||
	    (!job->keeps && reply.status.is_flight &&
	     daemon_request(name, CONTROL_STOP, NULL, &reply)) ||
	    daemon_request(name,
			   job->use_saved ? CONTROL_WRITE_SAVED : CONTROL_WRITE,
			   target, &reply))
		return EXIT_FAILURE;

	figures = reply.snapshot;
	if (target_publish(target) || target_convert(target, &figures.bytes))
		return EXIT_FAILURE;
	summary_print_snapshot(&figures);
	if (!job->keeps && (daemon_request(name, CONTROL_END, NULL, &reply) ||
			    daemon_await_end(name)))
		return EXIT_FAILURE;
	target_print_viewer(target);
	return EXIT_SUCCESS;
}

static int drain(struct record_options *options, struct target *target)
{
	struct ftrace_config *config = &options->ftrace;
	int status = EXIT_FAILURE;
	struct session session;
	struct recorder rec;

	if (!config->instance)
		note("there is no recording named '%s', so this is ftrace's top buffer",
		     options->name);
	config->instance = config->instance ?: "top";
	config->as_found = true;
	config->all_formats = true;
	options->no_module = true;
	options->show_own_activity = true;
	if (!session_init(&session, options) &&
	    !recorder_start(&rec, &session, target))
		status = recorder_finish(&rec, 0);
	session_free(&session);
	return status;
}

static bool is_from_ftrace(const struct extraction *job)
{
	if (job->options.ftrace.instance)
		return true;
	return !job->has_name && !job->use_saved &&
	       registry_state(job->options.name) == ENTRY_NONE;
}

static int choose_output(struct extraction *job, struct target *target)
{
	struct record_options *options = &job->options;

	if (target_kind_of(options->output) == TARGET_COLLECTOR)
		return fail(
			"only `record` and `start` send to a collector; write this to a file or a directory");
	if (target_choose(target, options->output, options->format,
			  &options->write))
		return -1;
	options->format = target->dest.format;
	warn_of_unused_for_format(options->format, false);
	return 0;
}

static int check_extract(const struct extraction *job)
{
	const char *instance = job->options.ftrace.instance;

	if (instance && (job->has_name || job->use_saved))
		return fail(
			"-B and -t drain one of ftrace's own buffers, and --name and -s are for a flight recorder");
	if (instance &&
	    (!*instance || *instance == '.' || strchr(instance, '/')))
		return fail("-B takes the name of an instance, not '%s'",
			    instance);
	return 0;
}

static int run_extract(const struct command *command, int argc, char **argv)
{
	struct target target = NO_TARGET;
	struct extraction job = {};
	int status;

	record_options_init(&job.options);
	status = read_only_options(command, argc, argv, take_option, &job) ?:
			 check_extract(&job);
	status = status ?: choose_output(&job, &target);
	job.keeps |= job.use_saved;
	if (status)
		status = status_of_bad_options(status);
	else if (is_from_ftrace(&job))
		status = drain(&job.options, &target);
	else
		status = registry_check_access() ? EXIT_FAILURE :
						   fetch(&job, &target);
	target_close(&target);
	record_options_free(&job.options);
	return status;
}

static int save_or_drop(const struct extraction *job)
{
	struct control_reply reply;

	return daemon_request(job->options.name,
			      job->use_saved ? CONTROL_SAVE :
					       CONTROL_DROP_SAVED,
			      NULL, &reply) ?
		       EXIT_FAILURE :
		       EXIT_SUCCESS;
}

static int run_snapshot(const struct command *command, int argc, char **argv)
{
	struct extraction job = { .keeps = true };
	struct target target = NO_TARGET;
	bool in_memory;
	int status;

	record_options_init(&job.options);
	status = read_only_options(command, argc, argv, take_option, &job);
	in_memory = job.use_saved || job.drops_saved;
	if (!status && in_memory && job.options.output)
		status = fail(
			"-s, -r and -f write nothing; leave out -o, or leave them out");
	if (!status && job.use_saved && job.frees_saved)
		status = fail(
			"-s saves a snapshot and -f drops it; give one of them");
	if (!status && in_memory)
		warn_if_given(
			"--format --file-version --compression --all-symbols --ctf-version --temp",
			"with -s, -r or -f, which write nothing");
	if (!status && !in_memory)
		status = choose_output(&job, &target);

	if (status)
		status = status_of_bad_options(status);
	else if (registry_check_access())
		status = EXIT_FAILURE;
	else
		status = in_memory ? save_or_drop(&job) : fetch(&job, &target);
	target_close(&target);
	return status;
}

const struct command snapshot_command = {
	.name = "snapshot",
	.synopsis = "[OPTIONS]",
	.summary = "Write what a flight recorder holds, and keep it running",
	.options = { output_option_table, format_option_table, snapshot_table },
	.refused = control_refused_table,
	.abbreviations = abbreviations_table,
	.run = run_snapshot,
};

const struct command extract_command = {
	.name = "extract",
	.synopsis = "[OPTIONS]",
	.summary =
		"Write what a flight recorder holds and end it, or drain ftrace",
	.options = { output_option_table, format_option_table, extract_table,
		     verbose_option_table },
	.refused = refused_table,
	.abbreviations = abbreviations_table,
	.run = run_extract,
};
