// SPDX-License-Identifier: GPL-2.0-only
#include "record/flight_history.h"
#include "record/memory.h"
#include "util/io.h"
#include "util/log.h"
#include "util/units.h"

/* If the kernel's buffers total no more than this, the history stays in RAM. */
#define SMALL_BUFFERS (16 * MIB)
#define FILES_PER_STREAM 16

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
int flight_collect(struct flight *flight)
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

/* Discards the events that have been collected. A saved snapshot is kept. */
void flight_forget(struct flight *flight)
{
	struct session *session = flight->session;

	history_clear(&flight->history);
	flight->begin = flight->end;
	flight->was_cleared = true;
	if (!session->readers.capture)
		instance_clear(&session->ftrace.instance);
}

int flight_clear(struct flight *flight)
{
	if (flight_collect(flight))
		return -1;
	flight_forget(flight);
	return 0;
}

/* Saves a copy of the events so far, and replaces any earlier copy. */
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
