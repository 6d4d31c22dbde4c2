/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A flight recorder. Events stay in the kernel's buffers, which keep the newest,
 * until a snapshot moves them to a history, where the next one finds them too.
 */
#ifndef RINGTAP_RECORD_FLIGHT_H
#define RINGTAP_RECORD_FLIGHT_H

#include "buffer/history.h"
#include "record/session.h"
#include "transport/store.h"

/**
 * struct flight - a recording with no output
 * @session: the caller's
 * @output: what @session sees of this
 * @spool: holds the events of the next two
 * @history: what has been read from the kernel
 * @saved: a copy of that, for `snapshot -s`; all zeros if there is none
 * @saved_end: when it was made, in the trace's time
 * @begin: when recording began, or was cleared
 * @end: when @history was last filled, or the recording stopped
 * @spill: takes what the module has drained for a module's removal
 * @top_write: hears of writes to the top instance's tracing_on
 * @time_limit: stops it after --duration
 * @was_cleared: so the tasks of its start are not those at @begin
 * @top_was_on: at the last look
 * @is_frozen: it has stopped because the top instance did
 */
struct flight {
	struct session *session;
	struct session_output output;
	struct spool spool;
	struct history history;
	struct history saved;
	u64 saved_end;
	u64 begin;
	u64 end;
	struct waiter spill;
	struct waiter top_write;
	struct waiter time_limit;
	bool was_cleared;
	bool top_was_on;
	bool is_frozen;
};

/**
 * struct snapshot_figures - what a snapshot holds
 * @held: as its history had it
 * @bytes: in its streams
 * @end: its last moment
 * @frequency: of the clock in which these times are
 */
struct snapshot_figures {
	struct history_figures held;
	u64 bytes;
	u64 end;
	u64 frequency;
};

int flight_set_up(struct flight *flight, struct session *session);
int flight_start(struct flight *flight);
int flight_collect(struct flight *flight);
int flight_stop(struct flight *flight);
int flight_restart(struct flight *flight);
int flight_clear(struct flight *flight);
int flight_save(struct flight *flight);
int flight_write(struct flight *flight, bool saved, struct store *store,
		 struct snapshot_figures *figures);
void flight_free(struct flight *flight);

#endif /* RINGTAP_RECORD_FLIGHT_H */
