// SPDX-License-Identifier: GPL-2.0-only
/* `ringtap stream`: prints events as they happen. */
#include <unistd.h>

#include "buffer/queue.h"
#include "cmd/record_options.h"
#include "cmd/unused_options.h"
#include "ftrace/tracer.h"
#include "record/description.h"
#include "record/summary.h"
#include "report/printer.h"
#include "util/log.h"
#include "util/units.h"

/*
 * The buffers are read at this interval. An event is printed one round after it
 * is read, so that the CPUs' events can be merged in time order.
 */
#define ROUND_NS (100 * NS_PER_MS)

static const struct cli_option options_table[] = {
	{ .help = "Output" },
	{ OPT_STREAM_JSON, "json", NULL, "print each event as a line of JSON" },
	{},
};

struct live_view {
	struct session_output output;
	struct session session;
	struct waiter round;
	struct waiter hangup;
	struct packet_queue queue;
	struct text_options text_options;
	struct text_printer *printer;
	struct ctf_totals totals;
	bool is_closed;
};

/*
 * Opens or reopens the printer. It is reopened when a module is loaded, to pick
 * up the module's events, symbols and printk formats.
 */
static int open_printer(void *output)
{
	struct live_view *view = container_of(output, struct live_view, output);
	struct trace *trace = &view->session.trace;

	if (describe_addresses(&view->session, TAG_NEEDS_SYMBOLS))
		return -1;
	text_close(view->printer);
	view->printer = text_open(trace, &view->queue.reader,
				  &view->text_options);
	return view->printer ? 0 : -1;
}

static int print_until(struct live_view *view, u64 time)
{
	int ret = view->is_closed ? TEXT_CLOSED :
				    text_print(view->printer, time);

	view->is_closed = ret == TEXT_CLOSED;
	return ret < 0 ? ret : !!ret;
}

/*
 * The printer calls this while stdout is blocked. A stalled reader, such as
 * less(1), must not delay the end of the recording or the handling of a signal.
 */
static bool should_stop_waiting(const struct text_options *options)
{
	struct session *session =
		&container_of(options, struct live_view, text_options)->session;

	return session->running ? ending_is_reached(&session->ending) :
				  ending_take_signals(&session->ending);
}

static int take_hangup(struct waiter *waiter)
{
	return 1;
}

static void collect_names(struct session *session)
{
	session->capture->ops->collect_names(session->capture, &session->names,
					     session->used_module);
}

static void collect_mappings(struct live_view *view)
{
	if (mapping_watch_describe(&view->session.mappings) && view->printer)
		text_refresh_mappings(view->printer);
}

static int run_round(struct waiter *waiter)
{
	struct live_view *view = container_of(waiter, struct live_view, round);

	waiter_set_timeout(waiter, ROUND_NS);
	if (readers_pump(&view->session.readers, PUMP_FLUSH))
		return -1;
	collect_names(&view->session);
	collect_mappings(view);
	mapping_watch_age(&view->session.mappings);
	if (view->session.code.has_changed && open_printer(&view->output))
		return -1;
	return print_until(view, packet_queue_end_round(&view->queue));
}

static int stream(struct live_view *view)
{
	struct session *session = &view->session;
	struct pollfd out = { STDOUT_FILENO };
	int err, ret;

	packet_queue_init(&view->queue, &session->trace, &session->names);
	view->text_options.json = session->options->json;
	view->text_options.should_stop = should_stop_waiting;
	view->text_options.bytes = &view->totals.bytes;
	view->output = (struct session_output){
		.sink = &view->queue.sink,
		.declare = open_printer,
		.pump = &view->round,
	};
	loop_add(&session->loop, &view->hangup, STDOUT_FILENO, take_hangup);
	view->hangup.events = 0;
	loop_add(&session->loop, &view->round, -1, run_round);
	waiter_set_timeout(&view->round, ROUND_NS);
	if (session_set_up(session) || open_printer(&view->output))
		return EXIT_FAILURE;
	describe_start(session, true);

	err = session_start(session, &view->output) ?: session_run(session);
	err |= session_stop(session);
	collect_names(session);
	collect_mappings(view);
	if (session->code.has_changed)
		err |= open_printer(&view->output);
	session_release(session);
	view->is_closed |= poll(&out, 1, 0) > 0;
	ret = err ? -1 : print_until(view, END_OF_TRACE);
	if (ret < 0)
		return EXIT_FAILURE;
	if (view->is_closed)
		return EXIT_SUCCESS;
	if (!ret)
		return summary_print(session, &view->totals);
	log_error(
		0,
		"the last events were not printed, as the reader of the output has stalled");
	return session->options->fail_on_loss ? EXIT_EVENTS_LOST : EXIT_FAILURE;
}

static int check_options(const struct record_options *options)
{
	if (options->instances.count)
		return fail(
			"stream shows one instance; for several, use `ringtap record` and `ringtap report`");
	if (options->context && !options->json)
		return fail(
			"the text has no place for --context; add --json, or use `ringtap record`");
	if (tracer_is_latency(options->ftrace.tracer))
		return fail(
			"the %s tracer reports only at the end; use `ringtap record -o trace.dat`",
			options->ftrace.tracer);
	warn_of_unused_in_recording(
		options, "on `stream`, which reads ten times a second");
	return 0;
}

static int run(const struct command *command, int argc, char **argv)
{
	struct record_options options;
	struct live_view view = {};
	int status = record_options_read(command, argc, argv, &options) ?:
			     check_options(&options);

	if (status) {
		status = status_of_bad_options(status);
	} else {
		options.style = (struct ctf_style){};
		status = session_init(&view.session, &options) ? EXIT_FAILURE :
								 stream(&view);
		text_close(view.printer);
		session_free(&view.session);
	}
	packet_queue_free(&view.queue);
	record_options_free(&options);
	return status;
}

const struct command stream_command = {
	.name = "stream",
	.synopsis = "[OPTIONS] [--] [COMMAND...]",
	.summary = "Print the kernel's events as they happen",
	.options = { options_table, record_option_table, verbose_option_table },
	.refused = record_refused_table,
	.abbreviations = stream_abbreviation_table,
	.takes_command = true,
	.run = run,
};
