// SPDX-License-Identifier: GPL-2.0-only
/* `ringtap show`: prints the events that a buffer holds, or its settings. */
#include <stdio.h>

#include "cmd/show_events.h"
#include "cmd/values.h"
#include "daemon/client.h"
#include "daemon/registry.h"
#include "ftrace/mount.h"
#include "ftrace/shared_instances.h"
#include "ftrace/tracefs.h"
#include "schema/pattern.h"
#include "util/log.h"

enum {
	OPT_HIST = OPT_RECORDING_NAME + 1,
	OPT_TRIGGER,
	OPT_TRACING_ON,
	OPT_CURRENT_TRACER,
	OPT_BUFFER_SIZE,
	OPT_TOTAL_SIZE,
	OPT_SUBBUF_SIZE,
	OPT_BUFFER_PERCENT,
	OPT_FTRACE_FILTER,
	OPT_FTRACE_NOTRACE,
	OPT_FTRACE_PID,
	OPT_GRAPH_FUNCTION,
	OPT_GRAPH_NOTRACE,
	OPT_CPUMASK,
	OPT_MAX_LATENCY,
};

static const struct cli_option options_table[] = {
	{ .help = "Events; with no recording, those of ftrace's top buffer" },
	{ OPT_RECORDING_NAME, "name", "NAME", "the name of the recording" },
	{ 'B', NULL, "INSTANCE",
	  "this instance, or the recording that uses it" },
	{ 's', NULL, NULL, "the snapshot saved by `ringtap snapshot -s`" },
	{ 'p', NULL, NULL, "consume the events, and wait for more" },
	{ 'c', NULL, "CPU", "only this CPU" },
	{ 'f', NULL, NULL, "print the path of ftrace's file first" },

	{ .help = "Instead of the events" },
	{ OPT_HIST, "hist", "EVENT", "the histogram of this event" },
	{ OPT_TRIGGER, "trigger", "EVENT", "the triggers of this event" },
	{ OPT_TRACING_ON, "tracing_on", NULL, "1 if tracing is on, or else 0" },
	{ OPT_CURRENT_TRACER, "current_tracer", NULL, "the tracer" },
	{ OPT_BUFFER_SIZE, "buffer_size", NULL,
	  "the KiB of each CPU's buffer" },
	{ OPT_TOTAL_SIZE, "buffer_total_size", NULL, "the KiB of all buffers" },
	{ OPT_SUBBUF_SIZE, "buffer_subbuf_size", NULL, "the KiB of a page" },
	{ OPT_BUFFER_PERCENT, "buffer_percent", NULL,
	  "how full a buffer is when its reader wakes" },
	{ OPT_FTRACE_FILTER, "ftrace_filter", NULL, "the functions of -l" },
	{ OPT_FTRACE_NOTRACE, "ftrace_notrace", NULL, "the functions of -n" },
	{ OPT_FTRACE_PID, "ftrace_pid", NULL,
	  "the tasks whose functions are traced" },
	{ OPT_GRAPH_FUNCTION, "graph_function", NULL, "the functions of -g" },
	{ OPT_GRAPH_NOTRACE, "graph_notrace", NULL,
	  "the functions that are not graphed" },
	{ OPT_CPUMASK, "cpumask", NULL, "the CPUs that are traced" },
	{ OPT_MAX_LATENCY, "max_latency", NULL,
	  "a latency tracer's worst time" },
	{},
};

static const char *const files[] = {
	[OPT_HIST - OPT_RECORDING_NAME] = "hist",
	[OPT_TRIGGER - OPT_RECORDING_NAME] = "trigger",
	[OPT_TRACING_ON - OPT_RECORDING_NAME] = "tracing_on",
	[OPT_CURRENT_TRACER - OPT_RECORDING_NAME] = "current_tracer",
	[OPT_BUFFER_SIZE - OPT_RECORDING_NAME] = "buffer_size_kb",
	[OPT_TOTAL_SIZE - OPT_RECORDING_NAME] = "buffer_total_size_kb",
	[OPT_SUBBUF_SIZE - OPT_RECORDING_NAME] = PAGE_SIZE_FILE,
	[OPT_BUFFER_PERCENT - OPT_RECORDING_NAME] = "buffer_percent",
	[OPT_FTRACE_FILTER - OPT_RECORDING_NAME] = "set_ftrace_filter",
	[OPT_FTRACE_NOTRACE - OPT_RECORDING_NAME] = "set_ftrace_notrace",
	[OPT_FTRACE_PID - OPT_RECORDING_NAME] = "set_ftrace_pid",
	[OPT_GRAPH_FUNCTION - OPT_RECORDING_NAME] = "set_graph_function",
	[OPT_GRAPH_NOTRACE - OPT_RECORDING_NAME] = "set_graph_notrace",
	[OPT_CPUMASK - OPT_RECORDING_NAME] = "tracing_cpumask",
	[OPT_MAX_LATENCY - OPT_RECORDING_NAME] = "tracing_max_latency",
};

/* One of the options that print a file. @event is the argument, if it has one. */
struct shown_file {
	int id;
	const char *event;
};

struct showing {
	struct buffer_choice choice;
	struct show_options events;
	VEC(struct shown_file) files;
};

static int take_option(void *context, int id, char *text)
{
	struct showing *job = context;
	enum show_source source = id == 's' ? SHOW_SNAPSHOT : SHOW_PIPE;

	switch (id) {
	case 'B':
	case OPT_RECORDING_NAME:
		return buffer_choice_take(&job->choice, id, text);
	case 'c':
		return one_cpu_argument(text, &job->events.cpu);
	case 'f':
		job->events.names_file = true;
		return 0;
	case 's':
	case 'p':
		if (job->events.source && job->events.source != source)
			return fail(
				"-s shows the snapshot and -p the live buffer; give one of them");
		job->events.source = source;
		return 0;
	default:
		vec_push(&job->files, (struct shown_file){ id, text });
		return 0;
	}
}

/* Prints @file for each event that @pattern matches. */
static int show_event_files(const struct instance *instance,
			    const char *pattern, const char *file)
{
	struct strings catalog = {};
	int err = tracefs_list_events(&catalog);
	bool is_found = false;
	char **entry;

	strings_add(&catalog, MARKER_EVENT);
	vec_for_each(entry, &catalog) {
		char *path __autofree = NULL;

		if (err || !pattern_matches_entry(pattern, *entry))
			continue;
		is_found = true;
		path = event_file_of_entry(*entry, file);
		err = instance_print_file(instance, path);
		putchar('\n');
	}
	strings_free(&catalog);
	if (!err && !is_found)
		return fail(
			"no event matches '%s'; `ringtap list -e` shows them",
			pattern);
	return err;
}

/* The direct lane keeps its functions as the patterns of -l and -n. */
static int show_patterns(const char *recording, bool are_hidden)
{
	struct recorded_events events = {};
	int err = daemon_list_events(recording, &events);
	char **pattern;

	vec_for_each(pattern,
		     are_hidden ? &events.hidden_functions : &events.functions)
		puts(*pattern);
	recorded_events_free(&events);
	return err;
}

/* @state is NULL for one of ftrace's own instances. */
static int show_file(const struct buffer *buffer,
		     const struct instance *instance,
		     const struct control_reply *state,
		     const struct shown_file *shown)
{
	const char *file = files[shown->id - OPT_RECORDING_NAME];
	bool is_graph = shown->id == OPT_GRAPH_FUNCTION ||
			shown->id == OPT_GRAPH_NOTRACE;

	if (shown->event)
		return show_event_files(instance, shown->event, file);
	/* The instance knows nothing of the direct lane's tracer. */
	if (state && shown->id == OPT_CURRENT_TRACER)
		return puts(state->tracer) < 0;
	if (state && state->has_direct_tracer &&
	    (shown->id == OPT_FTRACE_FILTER || shown->id == OPT_FTRACE_NOTRACE))
		return show_patterns(buffer->recording,
				     shown->id == OPT_FTRACE_NOTRACE);
	/* These two are for the whole kernel. */
	return instance_print_file(is_graph ? top_instance() : instance, file);
}

static int show_files(const struct showing *job, const struct buffer *buffer)
{
	const struct shown_file *shown;
	struct control_reply state;
	struct instance instance;
	int err = 0;

	if (buffer_find_instance(buffer, &instance, &state))
		return -1;
	vec_for_each(shown, &job->files)
		err |= show_file(buffer, &instance,
				 buffer->recording ? &state : NULL, shown);
	instance_close(&instance);
	return err;
}

static int show(struct showing *job)
{
	struct buffers buffers = {};
	int err;

	if (job->files.count)
		warn_if_given("-s -p -c -f", "when no events are shown");
	job->choice.has_top |=
		!job->choice.name && !job->choice.instances.count &&
		registry_state(default_recording()) != ENTRY_ALIVE;
	err = buffers_find(&job->choice, &buffers) ?:
		      job->files.count ?
		      show_files(job, buffers.items) :
		      show_events(buffers.items, &job->events);
	buffers_free(&buffers);
	return err ? EXIT_FAILURE : EXIT_SUCCESS;
}

static int run(const struct command *command, int argc, char **argv)
{
	struct showing job = { .events.cpu = ALL_CPUS };
	int status =
		read_only_options(command, argc, argv, take_option, &job) ?:
			buffer_choice_check_one(&job.choice);

	status = status ? status_of_bad_options(status) : show(&job);
	strings_free(&job.choice.instances);
	free(job.files.items);
	return status;
}

const struct command show_command = {
	.name = "show",
	.synopsis = "[OPTIONS]",
	.summary = "Print the events that a recording or ftrace's buffer holds",
	.options = { options_table },
	.run = run,
};
