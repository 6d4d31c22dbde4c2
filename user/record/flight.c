// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>

#include "ftrace/top.h"
#include "record/description.h"
#include "record/flight.h"
#include "record/flight_history.h"
#include "util/io.h"
#include "util/log.h"

static int collect_drained(struct waiter *waiter)
{
	return flight_collect(container_of(waiter, struct flight, drained));
}

int flight_stop(struct flight *flight)
{
	int err;

	if (!flight->session->running)
		return 0;
	err = session_pause(flight->session);
	flight->end = session_now(flight->session);
	flight->time_limit.deadline = 0;
	/*
	 * Read the symbols now: module unload does not wait for a stopped
	 * recording.
	 */
	describe_code(flight->session);
	return err;
}

static int stop_at_time_limit(struct waiter *waiter)
{
	return flight_stop(container_of(waiter, struct flight, time_limit));
}

static int freeze(struct flight *flight)
{
	if (!top_was_turned_off(&flight->top_was_on) ||
	    !flight->session->running)
		return 0;
	note("frozen, as the top instance's tracing_on was set to 0");
	flight->is_frozen = true;
	return flight_stop(flight);
}

static int take_top_write(struct waiter *waiter)
{
	top_take_writes(waiter->fd);
	return freeze(container_of(waiter, struct flight, top_write));
}

static int take_notifications(struct session_output *output, u32 notifications)
{
	struct flight *flight = container_of(output, struct flight, output);

	bound_task_names(flight->session);
	if (notifications & RINGTAP_NOTICE_CLEARED)
		instance_watch_check(flight->session->capture->watch);
	return notifications & RINGTAP_NOTICE_TOP_OFF ? freeze(flight) : 0;
}

/* There is nothing to do: each snapshot declares all the classes itself. */
static int declare_nothing(void *output)
{
	return 0;
}

static void set_time_limit(struct flight *flight)
{
	if (flight->session->options->duration)
		waiter_set_timeout(&flight->time_limit,
				   flight->session->options->duration);
}

/*
 * Resumes recording. After a freeze, this also turns the top instance back on.
 * Otherwise the kernel would refuse markers, and the next freeze could not be
 * detected.
 */
int flight_restart(struct flight *flight)
{
	struct session *session = flight->session;

	if (flight->is_frozen && top_turn_on())
		return -1;
	/* ftrace clears the ring when a tracer is enabled, so read it first. */
	if (session->options->ftrace.tracer && session->readers.capture &&
	    flight_collect(flight))
		return -1;
	flight->is_frozen = false;
	set_time_limit(flight);
	/* Even while running, a trigger may have turned the instance off. */
	if (session->running ? ftrace_switch(&session->ftrace, true) :
			       session_resume(session))
		return -1;
	flight->top_was_on = top_is_on();
	return 0;
}

/* The caller must call flight_free() later, even after a failure. */
int flight_set_up(struct flight *flight, struct session *session)
{
	const char *temp_dir = session->options->temp_dir;
	struct loop *loop = &session->loop;

	*flight = (struct flight){ .session = session, .top_write.fd = -1 };
	if (temp_dir && access(temp_dir, W_OK))
		return fail_with(errno, "cannot write to %s", temp_dir);
	if (session_set_up(session))
		return -1;

	describe_start(session, true);
	history_init(&flight->history, &flight->spool,
		     session->capture->config.buffer_size,
		     session->trace.page_size);
	loop_add(loop, &flight->drained, -1, collect_drained);
	loop_add(loop, &flight->top_write, top_watch_writes(), take_top_write);
	loop_add(loop, &flight->time_limit, -1, stop_at_time_limit);
	flight->output = (struct session_output){
		.sink = &flight->history.sink,
		.declare = declare_nothing,
		.pump = &flight->drained,
		.notify = take_notifications,
	};
	flight->begin = session->trace.begin;
	return 0;
}

int flight_start(struct flight *flight)
{
	set_time_limit(flight);
	/* If this is the top instance, session_start() will turn it on. */
	flight->top_was_on = top_is_on() ||
			     !*flight->session->ftrace.instance.name;
	return session_start(flight->session, &flight->output);
}

void flight_free(struct flight *flight)
{
	/*
	 * Turn the top instance back on after a freeze. Otherwise the next
	 * recording would get no markers, and could never freeze.
	 */
	if (flight->is_frozen && !top_why_in_use())
		top_turn_on();
	close_fd(&flight->top_write.fd);
	history_free(&flight->saved);
	history_free(&flight->history);
}
