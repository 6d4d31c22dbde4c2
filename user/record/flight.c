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

/* If the kernel's buffers total no more than this, the history stays in RAM. */
#define SMALL_BUFFERS (16 * MIB)
#define FILES_PER_STREAM 16
#define NO_ROOM_ADVICE \
	"start it with --temp set to a directory on disk, or with a smaller -b"

/* Returns the total size of the kernel's buffers on all CPUs. */
static u64 size_of_buffers(const struct session *session)
{
	return session->buffer_size * session->readers.list.count;
}

/*
 * Chooses where the spool keeps its files, and limits it to half of the space
 * available there. That space includes what the spool already uses.
 */
static void update_spool_limits(struct flight *flight)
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
	update_spool_limits(flight);
	return flight->spool.size + size_of_buffers(flight->session) <=
	       flight->spool.room;
}

/*
 * Moves all the events from the kernel's buffers to the history. Tracing
 * continues meanwhile.
 */
static int flight_collect(struct flight *flight)
{
	struct session *session = flight->session;

	update_spool_limits(flight);
	instance_watch_check_all(session->capture->watch);
	if (session->running)
		flight->end = session_now(session);
	session->readers.end_time = flight->end;
	/* Without the module, there is no notification of a new CPU. */
	if (session->readers.capture && readers_add_online(&session->readers))
		return -1;
	return readers_pump(&session->readers, PUMP_CUT);
}

/*
 * Like flight_collect(), but does nothing if the history may lack room for all
 * the events. They are then safer in the kernel's buffers.
 */
int flight_collect_if_room(struct flight *flight)
{
	return has_room_for_buffers(flight) ? flight_collect(flight) : 0;
}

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
	if (!top_went_off(&flight->top_was_on) || !flight->session->running)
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
		waiter_call_in(&flight->time_limit,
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
			"a latency tracer has only a report, which -s cannot save; write it with `ringtap snapshot -o trace.dat`");
	if (!has_room_for_buffers(flight))
		return fail(
			"the flight recorder has no room to save %s; write a snapshot with -o, or " NO_ROOM_ADVICE,
			format_size(size_of_buffers(flight->session)).text);
	if (flight_collect(flight))
		return -1;
	history_free(&flight->saved);
	history_copy(&flight->saved, &flight->history);
	flight->saved_end = flight->end;
	return 0;
}

/**
 * struct snapshot - a snapshot being written
 * @overflow: receives the packets for which the history has no room. The first
 *            such packet opens @chunk.
 * @flight: the flight recorder
 * @store: the output; NULL once it has been passed to chunk_open()
 * @chunk: the trace; NULL until it is opened, or if opening it failed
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

/*
 * Writes a packet for which the history has no room straight to the snapshot.
 * The first events of the other CPUs are not known yet, so the snapshot's start
 * time is that of the recording.
 */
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

/*
 * @err is the result so far. If it is set, the trace is closed as incomplete.
 */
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

/*
 * Writes a snapshot of the current events, or of the saved ones if @saved is
 * set. Takes ownership of @store, and fails if @store is NULL.
 */
int snapshot_write(struct flight *flight, bool saved, struct store *store,
		   struct snapshot_figures *figures)
{
	struct snapshot snapshot = { { put_overflow }, flight, store };
	struct history *history = &flight->history;
	u64 nr_dropped;
	int err;

	if (!store)
		return -1;
	if (saved) {
		figures->end = flight->saved_end;
		return write_history(&snapshot, &flight->saved, figures, 0);
	}

	history->overflow = &snapshot.overflow;
	err = flight_collect(flight) ?: history->overflow_failed ? -1 : 0;
	figures->end = flight->end;
	err = write_history(&snapshot, history, figures, err);
	nr_dropped = history_end_overflow(history);
	if (nr_dropped)
		warning("the flight recorder had no room to keep %llu of these events for a later snapshot; to keep them, " NO_ROOM_ADVICE,
			nr_dropped);
	return err;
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
	/*
	 * If the recording uses the top instance, session_start() turns it on.
	 */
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
	if (flight->is_frozen && !top_user())
		top_turn_on();
	close_fd(&flight->top_write.fd);
	history_free(&flight->saved);
	history_free(&flight->history);
}
