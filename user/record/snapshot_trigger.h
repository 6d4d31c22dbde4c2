/* SPDX-License-Identifier: GPL-2.0-only */
/* Writes the snapshots of --snapshot-on and --snapshot-on-latency. */
#ifndef RINGTAP_RECORD_SNAPSHOT_TRIGGER_H
#define RINGTAP_RECORD_SNAPSHOT_TRIGGER_H

#include "ftrace/trigger_instance.h"
#include "output/series.h"
#include "record/flight.h"
#include "record/latency_trigger.h"

/**
 * struct snapshot_trigger - the state of both options; all zeros if unused
 * @flight: the flight recorder; not owned
 * @instance: the ftrace instance that detects the trigger events
 * @latency: detects the waits that are too long. Each counts as a trigger event.
 * @prefix: the start of each snapshot's name
 * @snapshots: the snapshots in --snapshot-dir
 * @event: waits for a trigger event. Its fd is -1 during @delay, and during a
 *         pause, for which it serves as the timer.
 * @delay: a timer that writes the snapshot after --snapshot-after
 * @wait_check: a timer that looks for waits
 * @last_wait: the last wait that caused a snapshot; all zeros if none has
 * @is_for_wait: @last_wait is the cause of the newest snapshot
 * @longest_logged: the length of the longest wait in the log
 * @nr_written: the snapshots written
 * @nr_failed: the snapshots that could not be written
 * @nr_skipped: the trigger events that came too soon after another, or while
 *              the recorder was stopped
 */
struct snapshot_trigger {
	struct flight *flight;
	struct trigger_instance instance;
	struct latency_trigger latency;
	char *prefix;
	struct series snapshots;
	struct waiter event;
	struct waiter delay;
	struct waiter wait_check;
	struct task_wait last_wait;
	bool is_for_wait;
	u64 longest_logged;
	u64 nr_written;
	u64 nr_failed;
	u64 nr_skipped;
};

int snapshot_trigger_set_up(struct snapshot_trigger *trigger,
			    struct flight *flight);
u64 snapshot_trigger_count_skipped(const struct snapshot_trigger *trigger);
void snapshot_trigger_finish(struct snapshot_trigger *trigger);

#endif /* RINGTAP_RECORD_SNAPSHOT_TRIGGER_H */
