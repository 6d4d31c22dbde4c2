/* SPDX-License-Identifier: GPL-2.0-only */
/* Writes a snapshot whenever an event of --snapshot-on occurs. */
#ifndef RINGTAP_RECORD_SNAPSHOT_TRIGGER_H
#define RINGTAP_RECORD_SNAPSHOT_TRIGGER_H

#include "ftrace/trigger_instance.h"
#include "output/series.h"
#include "record/flight.h"

/**
 * struct snapshot_trigger - the state of --snapshot-on; all zeros if unused
 * @flight: the flight recorder; not owned
 * @instance: the ftrace instance that detects the trigger events
 * @prefix: the start of each snapshot's name
 * @snapshots: the snapshots in --snapshot-dir
 * @event: waits for a trigger event. Its fd is -1 during @delay, and during a
 *         pause, for which it serves as the timer.
 * @delay: a timer that writes the snapshot after --snapshot-after
 * @nr_written: the snapshots written
 * @nr_failed: the snapshots that could not be written
 * @nr_skipped: the trigger events that came too soon after another, or while
 *              the recorder was stopped
 */
struct snapshot_trigger {
	struct flight *flight;
	struct trigger_instance instance;
	char *prefix;
	struct series snapshots;
	struct waiter event;
	struct waiter delay;
	u64 nr_written;
	u64 nr_failed;
	u64 nr_skipped;
};

int snapshot_trigger_select_events(struct record_options *options);
int snapshot_trigger_set_up(struct snapshot_trigger *trigger,
			    struct flight *flight);
u64 snapshot_trigger_count_skipped(const struct snapshot_trigger *trigger);
void snapshot_trigger_finish(struct snapshot_trigger *trigger);

#endif /* RINGTAP_RECORD_SNAPSHOT_TRIGGER_H */
