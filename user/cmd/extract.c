// SPDX-License-Identifier: GPL-2.0-only
/* `ringtap extract`: writes out and ends flight recorders, or drains ftrace's buffers. */
#include "cmd/buffers.h"
#include "cmd/fetch.h"
#include "cmd/format_options.h"
#include "cmd/output_options.h"
#include "daemon/client.h"
#include "daemon/registry.h"
#include "record/instance_traces.h"
#include "record/recorder.h"
#include "record/summary.h"
#include "util/dir.h"
#include "util/log.h"

enum {
	OPT_DATE = FIRST_LONG_OPTION,
	OPT_PROFILE,
};

static const struct cli_option options_table[] = {
	{ .help = "What to extract; with no flight recorder, ftrace's top buffer" },
	{ 'k', NULL, NULL, "do not stop or end the flight recorder" },
	{ 's', NULL, NULL,
	  "write the snapshot saved by `ringtap snapshot -s`" },
	{ OPT_DATE, "date", NULL,
	  "show wall-clock times in ftrace's own events" },
	{ OPT_PROFILE, "profile", NULL,
	  "accepted for trace-cmd; give it to start or report" },
	{ 'q', "quiet", NULL, "print only warnings and errors" },
	{},
};

static const struct cli_option refused_table[] = {
	{ 'c', NULL, NULL, "`ringtap convert --cpu` picks CPUs afterwards" },
	{ 'p', NULL, NULL, "leave it out, as the tracer is known" },
	{ 'O', NULL, NULL, "set the option with `ringtap set -O` first" },
	{},
};

/* The command line, and the buffers that it selects. @options has the output. */
struct extraction {
	struct record_options options;
	struct buffer_choice choice;
	bool keeps;
	bool use_saved;
	struct buffers buffers;
};

static int take_option(void *context, int id, char *text)
{
	struct extraction *job = context;
	const char *name = job->options.name;

	if (id == 'B' || id == 'a' || id == 't' || id == 'q')
		return buffer_choice_take(&job->choice, id, text);
	if (is_output_option(id) && output_option_take(&job->options, id, text))
		return -1;
	if (job->options.name != name)
		job->choice.name = job->options.name;
	if (id == OPT_PROFILE)
		warning("--profile has no effect on extract; give it to `ringtap start`, and to `ringtap report`");
	job->options.show_date |= id == OPT_DATE;
	job->keeps |= id == 'k' || id == 's';
	job->use_saved |= id == 's';
	return 0;
}

static int drain(const struct extraction *job, const char *instance,
		 struct target *target)
{
	struct record_options options = job->options;
	int status = EXIT_FAILURE;
	struct session session;
	struct recorder rec;

	options.ftrace = (struct ftrace_config){
		.instance = instance,
		.as_found = true,
		.reads_snapshot = job->use_saved,
		.all_formats = true,
	};
	options.no_module = true;
	options.show_own_activity = true;
	if (!session_init(&session, &options) &&
	    !recorder_start(&rec, &session, target))
		status = recorder_finish(&rec, 0);
	session_free(&session);
	return status;
}

/* Returns an exit status. */
static int write_buffer(const struct extraction *job,
			const struct buffer *buffer, struct target *target)
{
	struct fetch fetch = { buffer->recording,
			       job->use_saved ? CONTROL_WRITE_SAVED :
						CONTROL_WRITE,
			       !job->keeps, job->options.temp_dir };
	int status;

	if (!buffer->recording)
		return drain(job, buffer->label, target);
	status = fetch_events(&fetch, target);
	if (!status)
		summary_print_snapshot(&fetch.figures);
	return status;
}

/*
 * A flight recorder is ended only after the output is complete, so a failure loses no
 * events.
 */
static int end_recordings(const struct extraction *job)
{
	const struct buffer *buffer;
	struct control_reply reply;
	int err = 0;

	vec_for_each(buffer, &job->buffers)
		if (buffer->recording && !job->keeps)
			err |= daemon_request(buffer->recording, CONTROL_END,
					      NULL, &reply) ||
			       daemon_await_end(buffer->recording);
	return err;
}

static int add_instance(const struct extraction *job,
			const struct buffer *buffer,
			struct instance_traces *traces)
{
	struct target target;
	int status;

	log_set_subject(buffer->label);
	status = instance_traces_add(traces, buffer->label, &target) ?
			 EXIT_FAILURE :
			 write_buffer(job, buffer, &target);
	log_set_subject(NULL);
	target_close(&target);
	return status;
}

static int write_instances(struct extraction *job, struct target *output)
{
	struct instance_traces traces;
	const struct buffer *buffer;
	bool has_drained = false;
	int status = instance_traces_open(&traces, output,
					  job->options.temp_dir) ?
			     EXIT_FAILURE :
			     EXIT_SUCCESS;

	job->options.is_part = true;
	vec_for_each(buffer, &job->buffers) {
		if (status)
			break;
		status = add_instance(job, buffer, &traces);
		has_drained |= !buffer->recording;
	}
	if (!status && instance_traces_join(&traces))
		status = EXIT_FAILURE;
	if (status && has_drained &&
	    !is_empty_directory(output->dest.work_path))
		instance_traces_keep(&traces);
	instance_traces_close(&traces);
	return status;
}

/* One -B or -t gives a trace with only a top buffer. */
static bool wants_instances(const struct buffer_choice *choice)
{
	return choice->has_all || choice->instances.count + choice->has_top > 1;
}

/* A recording with an output holds no events, so -a passes over it. */
static void drop_recordings_with_output(struct extraction *job)
{
	struct buffer *buffer, *kept = job->buffers.items;
	struct control_reply reply;

	vec_for_each(buffer, &job->buffers) {
		if (!buffer->recording ||
		    strings_have(&job->choice.instances, buffer->label) ||
		    daemon_get_status(buffer->recording, &reply) ||
		    reply.status.is_flight) {
			*kept++ = *buffer;
			continue;
		}
		warning("the recording named '%s' is left out, as it writes to %s",
			buffer->recording, reply.status.output);
		free(buffer->label);
		free(buffer->recording);
	}
	job->buffers.count = kept - job->buffers.items;
}

/* By itself, -t means ftrace's own top buffer, unless a flight recorder is in it. */
static bool wants_only_top(const struct buffer_choice *choice)
{
	char *recording __autofree = NULL;

	if (wants_instances(choice) || choice->name || choice->instances.count)
		return false;
	if (!choice->has_top) {
		if (registry_state(default_recording()) != ENTRY_NONE)
			return false;
		note("there is no recording named '%s', so this is ftrace's top buffer",
		     DEFAULT_NAME);
		return true;
	}
	recording = recording_in_instance(TOP_NAME);
	if (recording && recording_is_in_top(recording))
		return false;
	if (recording)
		warning("this is ftrace's own top buffer; for the recording named '%s', leave out -t",
			recording);
	return true;
}

static int find_buffers(struct extraction *job)
{
	if (wants_only_top(&job->choice)) {
		vec_push(&job->buffers,
			 (struct buffer){ xstrdup(TOP_NAME), NULL, true });
		return 0;
	}
	if (buffers_find(&job->choice, &job->buffers))
		return -1;
	if (job->choice.has_all)
		drop_recordings_with_output(job);
	if (!job->buffers.count)
		return fail(
			"-a finds no instance and no flight recorder; -t adds the top buffer");
	return buffers_check(&job->buffers);
}

static int extract(struct extraction *job, struct target *target)
{
	bool has_instances = wants_instances(&job->choice);
	int status;

	if (has_instances && instance_traces_check_output(target))
		return EXIT_USAGE;
	if (find_buffers(job))
		return EXIT_FAILURE;
	status = has_instances ? write_instances(job, target) :
				 write_buffer(job, job->buffers.items, target);
	if (status || end_recordings(job))
		return status ?: EXIT_FAILURE;
	if (has_instances || job->buffers.items->recording)
		target_print_viewer(target);
	return EXIT_SUCCESS;
}

static int run(const struct command *command, int argc, char **argv)
{
	struct target target = NO_TARGET;
	struct extraction job = {};
	int status;

	record_options_init(&job.options);
	status = read_only_options(command, argc, argv, take_option, &job) ?:
			 buffer_choice_check(&job.choice)		   ?:
			 fetch_choose_output(&job.options, &target);
	status = status ? status_of_bad_options(status) :
			  extract(&job, &target);
	target_close(&target);
	buffers_free(&job.buffers);
	strings_free(&job.choice.instances);
	record_options_free(&job.options);
	return status;
}

const struct command extract_command = {
	.name = "extract",
	.synopsis = "[OPTIONS]",
	.summary =
		"Write what a flight recorder holds and end it, or drain ftrace",
	.options = { output_option_table, format_option_table, options_table,
		     buffer_option_table, verbose_option_table },
	.refused = refused_table,
	.abbreviations = fetch_abbreviation_table,
	.run = run,
};
