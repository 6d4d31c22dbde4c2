/* SPDX-License-Identifier: GPL-2.0-only */
/* Has a flight recorder write itself out whenever --snapshot-on's event comes. */
#ifndef RINGTAP_RECORD_SPIKE_H
#define RINGTAP_RECORD_SPIKE_H

#include "ftrace/tripwire.h"
#include "record/flight.h"
#include "sink/series.h"

/**
 * struct spike_catcher - all zeros is none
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
struct spike_catcher {
	struct flight *flight;
	struct tripwire wire;
	char *prefix;
	struct series snapshots;
	struct waiter trip;
	struct waiter aftermath;
	u64 nr_written;
	u64 nr_failed;
	u64 nr_skipped;
};

int spike_select_events(struct record_options *options);
int spike_set_up(struct spike_catcher *spike, struct flight *flight);
u64 spike_count_skipped(const struct spike_catcher *spike);
void spike_finish(struct spike_catcher *spike);

#endif /* RINGTAP_RECORD_SPIKE_H */
