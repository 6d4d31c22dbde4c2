// SPDX-License-Identifier: GPL-2.0-only
#include "ftrace/clock.h"
#include "record/chunk.h"
#include "record/description.h"
#include "record/flight_history.h"
#include "record/snapshot.h"
#include "util/log.h"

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

/*
 * Sets the snapshot's start time. The state dump is taken again if the snapshot
 * may begin later than the recording did, since the tasks will have changed.
 */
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

/* If @err is already set, the trace is closed and marked as incomplete. */
static int write_history(struct snapshot *snapshot,
			 const struct history *history,
			 struct snapshot_figures *figures, int err)
{
	struct flight *flight = snapshot->flight;
	struct history_stats *held = &figures->held;
	struct ctf_totals totals = {};
	u64 first_event;

	*held = history_measure(history);
	first_event = held->begin;
	held->begin = min_u64(held->begin,
			      held->overwritten ? ~0ull : flight->begin);
	if (snapshot->store)
		describe_begin(flight, held->begin, held->overwritten);
	err = err ?: describe_end(flight->session, held->tags);
	if (snapshot->store)
		open_chunk(snapshot);
	if (!snapshot->chunk)
		return -1;
	if (first_event < flight->session->mappings.dropped_until)
		warning("there were too many mappings to keep, so the snapshot's oldest user stacks may have no names");

	err = err ?: history_replay(history, &snapshot->chunk->sink);
	err |= chunk_close(snapshot->chunk, !err, &totals);
	mapping_watch_free_copy(&flight->session->mappings);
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
