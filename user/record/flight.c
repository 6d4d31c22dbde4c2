// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>

#include "ftrace/clock.h"
#include "ftrace/top.h"
#include "record/chunk.h"
#include "record/description.h"
#include "record/flight.h"
#include "record/memory.h"
#include "util/io.h"
#include "util/log.h"
#include "util/units.h"

/* Buffers up to this total are worth no disk. */
#define SMALL_BUFFERS (16 * MIB)
#define FILES_PER_STREAM 16
#define NO_ROOM_ADVICE \
	"start it with --temp and a folder on a disk, or with a smaller -b"

/* Of the kernel's, on all CPUs. */
static u64 size_of_buffers(const struct session *session)
{
	return session->buffer_size * session->readers.list.count;
}

/* The history takes at most half of what there is. */
static void find_room(struct flight *flight)
{
	const struct session *session = flight->session;
	u64 free_memory = memory_free_for(getpid());
	struct spool *spool = &flight->spool;

	set_write_through(free_memory < LITTLE_MEMORY &&
			  size_of_buffers(session) > free_memory / 4);
	spool->folder = session->options->temp_dir;
	if (!spool->folder &&
	    size_of_buffers(session) > min_u64(SMALL_BUFFERS, free_memory / 4))
		spool->folder = DEFAULT_SPOOL_FOLDER;
	spool->room = spool->size / 2 +
		      spool_free_space(spool->folder, free_memory) / 2;
	spool->file_size = min_u64(flight->history.limit, spool->room) /
			   FILES_PER_STREAM;
}

static bool has_room_for_buffers(struct flight *flight)
{
	find_room(flight);
	return flight->spool.size + size_of_buffers(flight->session) <=
	       flight->spool.room;
}

/* Brings the history up to now. Recording goes on meanwhile. */
static int collect(struct flight *flight)
{
	struct session *session = flight->session;

	find_room(flight);
	instance_watch_check_all(session->capture->watch);
	if (session->running)
		flight->end = session_now(session);
	session->readers.end_time = flight->end;
	/* Without the module, nothing tells of a new CPU. */
	if (session->readers.capture && readers_add_online(&session->readers))
		return -1;
	return readers_pump(&session->readers, PUMP_CUT);
}

/* Without room for all of them, the events are safer where they are. */
int flight_collect(struct flight *flight)
{
	return has_room_for_buffers(flight) ? collect(flight) : 0;
}

static int take_spill(struct waiter *waiter)
{
	return collect(container_of(waiter, struct flight, spill));
}

int flight_stop(struct flight *flight)
{
	int err;

	if (!flight->session->running)
		return 0;
	err = session_pause(flight->session);
	flight->end = session_now(flight->session);
	flight->time_limit.deadline = 0;
	/* No module waits for a recording that has stopped. */
	describe_code(flight->session);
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

static int take_notifications(struct session_output *output, u32 notices)
{
	struct flight *flight = container_of(output, struct flight, output);

	bound_task_names(flight->session);
	if (notices & RINGTAP_NOTICE_CLEARED)
		instance_watch_check(flight->session->capture->watch);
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
	/* ftrace's function tracer clears the ring whenever it is turned on. */
	if (session->options->ftrace.tracer && session->readers.capture &&
	    collect(flight))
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

	if (collect(flight))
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
	if (!has_room_for_buffers(flight))
		return fail(
			"the flight recorder has no room to save %s; write a snapshot with -o, or " NO_ROOM_ADVICE,
			format_size(size_of_buffers(flight->session)).text);
	if (collect(flight))
		return -1;
	history_free(&flight->saved);
	history_copy(&flight->saved, &flight->history);
	flight->saved_end = flight->end;
	return 0;
}

/**
 * struct snapshot - one that is being written
 * @overflow: takes what the history has no room for, and opens @chunk early
 * @flight: whose it is
 * @store: until @chunk has taken it over
 * @chunk: NULL until it is open, and if that fails
 */
struct snapshot {
	struct packet_sink overflow;
	struct flight *flight;
	struct store *store;
	struct chunk *chunk;
};

static void describe_begin(struct flight *flight, u64 begin, bool is_later)
{
	struct session *session = flight->session;

	session->trace.begin = begin;
	if (is_later || flight->was_cleared)
		describe_start(session, false);
	clock_follow_wall(&session->ftrace.instance, &session->trace.clock);
}

static void open_chunk(struct snapshot *snapshot)
{
	snapshot->chunk = chunk_open(snapshot->flight->session,
				     snapshot->store);
	snapshot->store = NULL;
}

/* The other CPUs' first events are not known yet, so it begins with the recording. */
static int put_overflow(struct packet_sink *sink, const struct packet *packet)
{
	struct snapshot *snapshot = container_of(sink, struct snapshot,
						 overflow);

	if (snapshot->store) {
		describe_begin(snapshot->flight, snapshot->flight->begin, true);
		open_chunk(snapshot);
	}
	return snapshot->chunk ?
		       snapshot->chunk->sink.put(&snapshot->chunk->sink,
						 packet) :
		       -1;
}

/* @err is how it has gone so far. */
static int write_history(struct snapshot *snapshot,
			 const struct history *history,
			 struct snapshot_figures *figures, int err)
{
	struct flight *flight = snapshot->flight;
	struct history_figures *held = &figures->held;
	struct ctf_totals totals = {};

	*held = history_measure(history);
	held->begin = min_u64(held->begin,
			      held->overwritten ? ~0ull : flight->begin);
	if (snapshot->store)
		describe_begin(flight, held->begin, held->overwritten);
	err = err ?: describe_end(flight->session, held->tags);
	if (snapshot->store)
		open_chunk(snapshot);
	if (!snapshot->chunk)
		return -1;

	err = err ?: history_replay(history, &snapshot->chunk->sink);
	err |= chunk_close(snapshot->chunk, !err, &totals);
	figures->bytes = totals.bytes;
	figures->frequency = flight->session->trace.clock.frequency;
	return err;
}

/* Takes @store over, which may be NULL. */
int flight_write(struct flight *flight, bool saved, struct store *store,
		 struct snapshot_figures *figures)
{
	struct snapshot snapshot = { { put_overflow }, flight, store };
	struct history *history = &flight->history;
	u64 nr_gone;
	int err;

	if (!store)
		return -1;
	if (saved) {
		figures->end = flight->saved_end;
		return write_history(&snapshot, &flight->saved, figures, 0);
	}

	history->overflow = &snapshot.overflow;
	err = collect(flight) ?: history->overflow_failed ? -1 : 0;
	figures->end = flight->end;
	err = write_history(&snapshot, history, figures, err);
	nr_gone = history_end_overflow(history);
	if (nr_gone)
		warning("the flight recorder had no room to keep %llu of these events for a later snapshot; for that, " NO_ROOM_ADVICE,
			nr_gone);
	return err;
}

/* flight_free() must follow. */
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
	loop_add(loop, &flight->spill, -1, take_spill);
	loop_add(loop, &flight->top_write, top_watch_writes(), take_top_write);
	loop_add(loop, &flight->time_limit, -1, stop_in_time);
	flight->output = (struct session_output){
		.sink = &flight->history.sink,
		.declare = declare_nothing,
		.pump = &flight->spill,
		.noticed = take_notifications,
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
	/* Or else the next one gets no markers, and never freezes. */
	if (flight->is_frozen && !top_user())
		top_turn_on();
	close_fd(&flight->top_write.fd);
	history_free(&flight->saved);
	history_free(&flight->history);
}
