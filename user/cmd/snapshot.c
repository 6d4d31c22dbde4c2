// SPDX-License-Identifier: GPL-2.0-only
/* `ringtap snapshot`: writes or saves what a buffer holds, and lets it run on. */
#include "cmd/buffers.h"
#include "cmd/fetch.h"
#include "cmd/format_options.h"
#include "cmd/output_options.h"
#include "cmd/show_events.h"
#include "cmd/values.h"
#include "daemon/client.h"
#include "ftrace/snapshot_buffer.h"
#include "record/summary.h"
#include "util/layout.h"
#include "util/log.h"

#define OUTPUT_OPTIONS \
	"--format --file-version --compression --all-symbols --ctf-version --temp"

static const struct cli_option options_table[] = {
	{ .help = "Without an output" },
	{ 's', NULL, NULL,
	  "save a snapshot in memory, for `ringtap extract -s`" },
	{ 'r', NULL, NULL, "discard the saved snapshot" },
	{ 'f', NULL, NULL, "like -r, and free its memory" },
	{ 'B', NULL, "INSTANCE",
	  "this instance; alone, print its saved snapshot" },
	{ 'c', NULL, "CPU", "only this CPU; alone, print its saved snapshot" },
	{ 'q', "quiet", NULL, "print only warnings and errors" },
	{},
};

/* The command line. @options has the output, and @cpu is ALL_CPUS without -c. */
struct snapshot_job {
	struct record_options options;
	struct buffer_choice choice;
	u32 cpu;
	bool saves;
	bool empties;
	bool frees;
};

static int take_option(void *context, int id, char *text)
{
	struct snapshot_job *job = context;
	const char *name = job->options.name;

	if (id == 'B' || id == 'q')
		return buffer_choice_take(&job->choice, id, text);
	if (id == 'c')
		return one_cpu_argument(text, &job->cpu);
	if (is_output_option(id) && output_option_take(&job->options, id, text))
		return -1;
	if (job->options.name != name)
		job->choice.name = job->options.name;
	job->saves |= id == 's';
	job->empties |= id == 'r';
	job->frees |= id == 'f';
	return 0;
}

static bool changes_saved(const struct snapshot_job *job)
{
	return job->saves || job->empties || job->frees;
}

/* trace-cmd prints the saved snapshot. With no option, ringtap's own way is to write a trace. */
static bool prints(const struct snapshot_job *job)
{
	return !changes_saved(job) && !job->options.output &&
	       (chooses_instances(&job->choice) || job->cpu != ALL_CPUS ||
		layout_is_3_4());
}

static int check_options(struct snapshot_job *job, struct target *target)
{
	if (buffer_choice_check_one(&job->choice))
		return -1;
	if (changes_saved(job) && job->options.output)
		return fail(
			"-s, -r and -f write nothing; leave out -o, or leave them out");
	if (job->saves && job->frees)
		return fail(
			"-s saves a snapshot and -f drops it; give one of them");
	if (job->options.output && job->cpu != ALL_CPUS)
		return fail(
			"-o writes all CPUs; `ringtap convert --cpu` picks some afterwards");
	if (changes_saved(job))
		warn_if_given(OUTPUT_OPTIONS,
			      "with -s, -r or -f, which write nothing");
	else if (prints(job))
		warn_if_given(OUTPUT_OPTIONS,
			      "without -o, as this prints the saved snapshot");
	else
		return fetch_choose_output(&job->options, target);
	return 0;
}

static int change_own_snapshot(const struct snapshot_job *job, const char *name)
{
	if (job->empties &&
	    snapshot_buffer_change(name, job->cpu, SNAPSHOT_EMPTY))
		return -1;
	if (job->frees)
		return snapshot_buffer_change(name, job->cpu, SNAPSHOT_FREE);
	return job->saves ?
		       snapshot_buffer_change(name, job->cpu, SNAPSHOT_TAKE) :
		       0;
}

static int change_saved(const struct snapshot_job *job,
			const struct buffer *buffer)
{
	struct control_reply reply;

	if (!buffer->recording)
		return change_own_snapshot(job, buffer->label);
	if (job->cpu != ALL_CPUS)
		return fail(
			"a flight recorder saves all CPUs together; leave out -c, and give it to `ringtap show -s`");
	return daemon_request(buffer->recording,
			      job->saves ? CONTROL_SAVE : CONTROL_DROP_SAVED,
			      NULL, &reply);
}

static int write_trace(const struct snapshot_job *job,
		       const struct buffer *buffer, struct target *target)
{
	struct fetch fetch = { buffer->recording, CONTROL_WRITE,
			       .temp_dir = job->options.temp_dir };
	int status;

	if (!buffer->recording) {
		log_error(
			0,
			"no flight recorder uses the instance '%s'; `ringtap show -s` prints its saved snapshot, and `ringtap extract` drains it",
			buffer->label);
		return EXIT_FAILURE;
	}
	status = fetch_events(&fetch, target);
	if (status)
		return status;
	summary_print_snapshot(&fetch.figures);
	target_print_viewer(target);
	return EXIT_SUCCESS;
}

static int act(const struct snapshot_job *job, struct target *target)
{
	const struct show_options shown = { SHOW_SNAPSHOT, job->cpu };
	struct buffers buffers = {};
	int status = EXIT_FAILURE;

	if (buffers_find(&job->choice, &buffers))
		return EXIT_FAILURE;
	if (!changes_saved(job) && !prints(job))
		status = write_trace(job, buffers.items, target);
	else if (!(prints(job) ? show_events(buffers.items, &shown) :
				 change_saved(job, buffers.items)))
		status = EXIT_SUCCESS;
	buffers_free(&buffers);
	return status;
}

static int run(const struct command *command, int argc, char **argv)
{
	struct snapshot_job job = { .cpu = ALL_CPUS };
	struct target target = NO_TARGET;
	int status;

	record_options_init(&job.options);
	status = read_only_options(command, argc, argv, take_option, &job) ?:
			 check_options(&job, &target);
	status = status ? status_of_bad_options(status) : act(&job, &target);
	target_close(&target);
	strings_free(&job.choice.instances);
	return status;
}

const struct command snapshot_command = {
	.name = "snapshot",
	.synopsis = "[OPTIONS]",
	.summary = "Write what a flight recorder holds, and keep it running",
	.options = { output_option_table, format_option_table, options_table },
	.abbreviations = fetch_abbreviation_table,
	.run = run,
};
