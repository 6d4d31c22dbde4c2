// SPDX-License-Identifier: GPL-2.0-only
#include <signal.h>
#include <stdio.h>

#include "buffer/spool.h"
#include "cmd/fetch.h"
#include "cmd/show_events.h"
#include "daemon/client.h"
#include "ftrace/shared_instances.h"
#include "ftrace/snapshot_buffer.h"
#include "merge/merge.h"
#include "report/printer.h"
#include "util/dir.h"
#include "util/interrupt.h"
#include "util/log.h"

#define PIPE_PERIOD_US 200000

static int show_own_events(const char *name, const struct show_options *options)
{
	static const char *const files[] = { [SHOW_TRACE] = "trace",
					     [SHOW_SNAPSHOT] = SNAPSHOT_FILE,
					     [SHOW_PIPE] = "trace_pipe" };
	char *file __autofree = instance_cpu_file(options->cpu,
						  files[options->source]);
	struct instance instance;
	int err;

	/* trace_pipe would take the events away from a recording. */
	if (options->source == SHOW_PIPE ? shared_instance_check_unused(name) :
					   0)
		return -1;
	if (shared_instance_find(&instance, name))
		return -1;
	err = options->source == SHOW_SNAPSHOT ?
		      snapshot_buffer_check(&instance) :
		      0;
	if (!err && options->names_file)
		printf("%s/%s\n", instance.path, file);
	err = err ?: instance_print_file(&instance, file);
	instance_close(&instance);
	return err;
}

/* Returns as text_print() does. */
static int print_trace(const char *path, const struct buf *head, u32 cpu)
{
	static const struct text_options text = { .as_kernel = true };
	struct trace_list list = {};
	struct event_reader reader = {};
	struct packet_source **stream;
	struct text_printer *printer;
	struct input *input;
	int ret;

	strings_add(&list.arguments, path);
	input = open_traces(&list, &(struct input_options){});
	strings_free(&list.arguments);
	if (!input)
		return -1;
	vec_for_each(stream, &input->streams)
		if (cpu == ALL_CPUS || (*stream)->cpu == cpu)
			event_reader_add_stream(&reader, &input->trace,
						*stream);
	printer = text_open(&input->trace, &reader, &text);
	if (printer) {
		text_add(printer, buf_text(head), head->size);
		text_add(printer, buf_text(&input->trace.texts[TEXT_LATENCY]),
			 input->trace.texts[TEXT_LATENCY].size);
	}
	ret = printer ? text_print(printer, END_OF_TRACE) : -1;
	text_close(printer);
	event_reader_free(&reader);
	input->close(input);
	return ret;
}

/* The first lines are those of the kernel's file, which scripts read. */
static void print_head(struct buf *head, const char *tracer, u64 held,
		       u64 written)
{
	buf_printf(
		head,
		"# tracer: %s\n#\n# entries-in-buffer/entries-written: %llu/%llu   #P:%ld\n#\n",
		tracer, held, written, sysconf(_SC_NPROCESSORS_ONLN));
}

/* Prints what the flight recorder holds now, through a trace in @folder. */
static int print_flight(struct fetch *fetch, const struct control_reply *state,
			const char *folder, u32 cpu)
{
	const struct history_stats *held = &fetch->figures.held;
	char *path __autofree = xasprintf("%s/trace.ctf", folder);
	struct buf head __autobuf = {};
	struct target target;
	int ret =
		target_choose(&target, path, ctf_format, &(struct write_options){}) ?:
			fetch_events(fetch, &target) ? -1 :
						       0;

	target_close(&target);
	if (fetch->op == CONTROL_TAKE && held->overwritten)
		warning("%llu events were overwritten before they were read; a larger -b for `ringtap start` would help",
			held->overwritten);
	if (fetch->op != CONTROL_TAKE &&
	    state->status.needed_feature != FORMAT_HAS_LATENCY_REPORT)
		print_head(&head, state->tracer, held->events,
			   held->events + held->overwritten);
	ret = ret ?: print_trace(path, &head, cpu);
	remove_tree(path);
	return ret;
}

static int show_flight(const char *name, const struct control_reply *state,
		       const struct show_options *options)
{
	static const enum control_op ops[] = { [SHOW_TRACE] = CONTROL_WRITE,
					       [SHOW_SNAPSHOT] =
						       CONTROL_WRITE_SAVED,
					       [SHOW_PIPE] = CONTROL_TAKE };
	struct fetch fetch = { name, ops[options->source],
			       .is_temporary = true };
	char *folder __autofree = make_temporary_folder(NULL);
	int ret;

	if (!folder)
		return -1;
	interrupt_catch();
	do
		ret = print_flight(&fetch, state, folder, options->cpu);
	while (!ret && options->source == SHOW_PIPE &&
	       !interrupt_is_pending() && !usleep(PIPE_PERIOD_US));
	remove_tree(folder);
	interrupt_deliver();
	return ret < 0 ? -1 : 0;
}

/* The request for the state has made the recording write out its events. */
static int show_output(const char *name, const struct control_reply *state,
		       const struct show_options *options)
{
	const struct recording_status *status = &state->status;
	struct buf head __autobuf = {};

	if (options->source != SHOW_TRACE || !state->writes_ctf_directory)
		return fail(
			"the recording named '%s' holds no events, as it writes them to %s; `ringtap stop` completes that",
			name, status->output);
	print_head(&head, state->tracer, status->events, status->events);
	return print_trace(status->output, &head, options->cpu) < 0 ? -1 : 0;
}

static int show_recording(const char *name, const struct show_options *options)
{
	struct control_reply state;

	if (daemon_request(name, CONTROL_STATUS, NULL, &state))
		return -1;
	if (!*state.instance)
		return fail(
			"the recording named '%s' was started by an older ringtap; use `ringtap snapshot` and `ringtap report`",
			name);
	if (options->source == SHOW_PIPE && options->cpu != ALL_CPUS)
		return fail(
			"-p takes the events of all CPUs from a flight recorder; leave out -c");
	if (options->names_file)
		warning("-f has no effect on the recording named '%s', whose events are in no file",
			name);
	signal(SIGPIPE, SIG_IGN);
	return state.status.is_flight ? show_flight(name, &state, options) :
					show_output(name, &state, options);
}

int show_events(const struct buffer *buffer, const struct show_options *options)
{
	struct cpus possible;

	if (options->cpu != ALL_CPUS && !cpus_read(&possible, "possible") &&
	    !cpus_have(&possible, options->cpu))
		return fail("this machine has no CPU %u", options->cpu);
	return buffer->recording ? show_recording(buffer->recording, options) :
				   show_own_events(buffer->label, options);
}
