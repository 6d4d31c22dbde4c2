// SPDX-License-Identifier: GPL-2.0-only
#include "ftrace/clock.h"
#include "ftrace/top.h"
#include "record/chunk.h"
#include "record/description.h"
#include "record/flight.h"
#include "util/io.h"
#include "util/log.h"

/* Brings the history up to now. Recording goes on meanwhile. */
int flight_collect(struct flight *flight)
{
	struct session *session = flight->session;

	if (session->running)
		flight->end = session_now(session);
	session->readers.end_time = flight->end;
	/* Without the module, nothing tells of a new CPU. */
	if (session->readers.capture && readers_add_online(&session->readers))
		return -1;
	return readers_pump(&session->readers, PUMP_CUT);
}

static int take_spill(struct waiter *waiter)
{
	return flight_collect(container_of(waiter, struct flight, spill));
}

int flight_stop(struct flight *flight)
{
	int err;

	if (!flight->session->running)
		return 0;
	err = session_pause(flight->session);
	flight->end = session_now(flight->session);
	flight->time_limit.deadline = 0;
	return err;
}

static int stop_in_time(struct waiter *waiter)
{
	return flight_stop(container_of(waiter, struct flight, time_limit));
}

static int freeze(struct flight *flight)
{
	if (!top_went_off(&flight->top_was_on) || !flight->session->running)
		return 0;
	note("frozen, as the top instance's tracing_on has gone off");
	flight->is_frozen = true;
	return flight_stop(flight);
}

static int take_top_write(struct waiter *waiter)
{
	top_take_writes(waiter->fd);
	return freeze(container_of(waiter, struct flight, top_write));
}

static int take_notices(struct session_output *output, u32 notices)
{
	struct flight *flight = container_of(output, struct flight, output);

	bound_task_names(flight->session);
	return notices & RINGTAP_NOTICE_TOP_OFF ? freeze(flight) : 0;
}

/* A snapshot declares all the classes that there are by then. */
static int declare_nothing(void *output)
{
	return 0;
}

static void set_time_limit(struct flight *flight)
{
	if (flight->session->options->duration)
		waiter_call_in(&flight->time_limit,
			       flight->session->options->duration);
}

/* Also undoes a freeze, or else markers would be refused and no other be seen. */
int flight_restart(struct flight *flight)
{
	struct session *session = flight->session;

	if (flight->is_frozen && top_turn_on())
		return -1;
	flight->is_frozen = false;
	set_time_limit(flight);
	/* A trigger may have turned the instance off. */
	if (session->running ? ftrace_switch(&session->ftrace, true) :
			       session_resume(session))
		return -1;
	flight->top_was_on = top_is_on();
	return 0;
}

int flight_clear(struct flight *flight)
{
	struct session *session = flight->session;

	if (flight_collect(flight))
		return -1;
	history_clear(&flight->history);
	flight->begin = flight->end;
	flight->was_cleared = true;
	if (!session->readers.capture)
		instance_clear(&session->ftrace.instance);
	return 0;
}

int flight_save(struct flight *flight)
{
	if (!flight->session->readers.capture)
		return fail(
			"a latency tracer has only its one report; `ringtap snapshot -o trace.dat` writes that");
	if (flight_collect(flight))
		return -1;
	history_free(&flight->saved);
	history_copy(&flight->saved, &flight->history);
	flight->saved_end = flight->end;
	return 0;
}

static int write_history(struct flight *flight, const struct history *history,
			 struct store *store, struct snapshot_figures *figures)
{
	struct session *session = flight->session;
	struct history_figures *held = &figures->held;
	struct ctf_totals totals = {};
	struct chunk *chunk;
	int err;

	*held = history_measure(history);
	held->begin = min_u64(held->begin,
			      held->overwritten ? ~0ull : flight->begin);
	session->trace.begin = held->begin;
	if (held->overwritten || flight->was_cleared)
		describe_start(session, false);
	clock_follow_wall(&session->ftrace.instance, &session->trace.clock);
	err = describe_end(session, held->tags);
	chunk = chunk_open(session, store);
	if (!chunk)
		return -1;

	err |= history_replay(history, &chunk->sink);
	err |= chunk_close(chunk, !err, &totals);
	figures->bytes = totals.bytes;
	figures->frequency = session->trace.clock.frequency;
	return err;
}

/* Takes @store over, which may be NULL. */
int flight_write(struct flight *flight, bool saved, struct store *store,
		 struct snapshot_figures *figures)
{
	if (!store)
		return -1;
	if (!saved && flight_collect(flight)) {
		store->ops->close(store);
		return -1;
	}
	figures->end = saved ? flight->saved_end : flight->end;
	return write_history(flight, saved ? &flight->saved : &flight->history,
			     store, figures);
}

/* flight_free() must follow. */
int flight_set_up(struct flight *flight, struct session *session)
{
	struct loop *loop = &session->loop;

	*flight = (struct flight){ .session = session, .top_write.fd = -1 };
	if (session_set_up(session))
		return -1;

	describe_start(session, true);
	history_init(&flight->history, session->capture->config.buffer_size,
		     session->trace.page_size);
	loop_add(loop, &flight->spill, -1, take_spill);
	loop_add(loop, &flight->top_write, top_watch_writes(), take_top_write);
	loop_add(loop, &flight->time_limit, -1, stop_in_time);
	flight->output = (struct session_output){
		.sink = &flight->history.sink,
		.declare = declare_nothing,
		.pump = &flight->spill,
		.noticed = take_notices,
	};
	flight->begin = session->trace.begin;
	return 0;
}

int flight_start(struct flight *flight)
{
	set_time_limit(flight);
	/* If that is its own instance, it is about to be on. */
	flight->top_was_on = top_is_on() ||
			     !*flight->session->ftrace.instance.name;
	return session_start(flight->session, &flight->output);
}

void flight_free(struct flight *flight)
{
	close_fd(&flight->top_write.fd);
	history_free(&flight->saved);
	history_free(&flight->history);
}
