/* SPDX-License-Identifier: GPL-2.0-only */
/* Has a flight recorder write itself out whenever --snapshot-on's event comes. */
#ifndef RINGTAP_RECORD_SNAPSHOT_TRIGGER_H
#define RINGTAP_RECORD_SNAPSHOT_TRIGGER_H

#include "ftrace/trigger_instance.h"
#include "output/series.h"
#include "record/flight.h"

/**
 * struct snapshot_trigger - all zeros is none
 * @flight: the caller's
 * @wire: tells of the event
 * @prefix: of a snapshot's name
 * @snapshots: those in --snapshot-dir
 * @trip: waits for the event, or for the time to listen again
 * @aftermath: waits for the moments after it to pass
 * @nr_written: snapshots
 * @nr_failed: those that could not be written
 * @nr_skipped: events that came too soon after another, or while it was stopped
 */
struct snapshot_trigger {
	struct flight *flight;
	struct trigger_instance wire;
	char *prefix;
	struct series snapshots;
	struct waiter trip;
	struct waiter aftermath;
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
