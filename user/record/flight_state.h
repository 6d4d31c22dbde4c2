/* SPDX-License-Identifier: GPL-2.0-only */
/* The state of a flight recorder, shared by the files that work on it. */
#ifndef RINGTAP_RECORD_FLIGHT_STATE_H
#define RINGTAP_RECORD_FLIGHT_STATE_H

#include "buffer/history.h"
#include "record/session.h"

/**
 * struct flight - a recording with no output
 * @session: the recording; not owned
 * @output: the callbacks through which @session passes packets to @history
 * @spool: stores the packets of @history and @saved
 * @history: the packets that have been read from the kernel
 * @saved: the copy of @history made by `snapshot -s`; all zeros if there is
 *         none
 * @saved_end: when @saved was made, on the trace's clock
 * @begin: when the recording started or was last cleared
 * @end: when @history was last filled, or when the recording stopped
 * @drained: runs when ringtap.ko has drained the ring before a module unload
 * @top_write: waits for writes to the top instance's tracing_on
 * @time_limit: a timer that stops the recording after --duration
 * @was_cleared: `ringtap clear` has run, so the first state dump is out of date
 * @top_was_on: the top instance's tracing_on at the last check
 * @is_frozen: the recording has stopped because the top instance was turned off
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
	struct waiter drained;
	struct waiter top_write;
	struct waiter time_limit;
	bool was_cleared;
	bool top_was_on;
	bool is_frozen;
};

#endif /* RINGTAP_RECORD_FLIGHT_STATE_H */
