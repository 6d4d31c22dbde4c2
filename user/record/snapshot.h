/* SPDX-License-Identifier: GPL-2.0-only */
/* Writes a flight recorder's events as a CTF trace. */
#ifndef RINGTAP_RECORD_SNAPSHOT_H
#define RINGTAP_RECORD_SNAPSHOT_H

#include "record/flight.h"
#include "transport/store.h"

/**
 * struct snapshot_figures - the counts and times of a snapshot
 * @held: the counts of the history that was written
 * @bytes: the size of the snapshot's streams
 * @end: the snapshot's end time
 * @frequency: the frequency of the clock of these times
 */
struct snapshot_figures {
	struct history_stats held;
	u64 bytes;
	u64 end;
	u64 frequency;
};

int snapshot_write(struct flight *flight, bool saved, struct store *store,
		   struct snapshot_figures *figures);

#endif /* RINGTAP_RECORD_SNAPSHOT_H */
