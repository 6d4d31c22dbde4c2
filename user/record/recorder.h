/* SPDX-License-Identifier: GPL-2.0-only */
/* Writes a session to its output as it goes, in chunks if that is wanted. */
#ifndef RINGTAP_RECORD_RECORDER_H
#define RINGTAP_RECORD_RECORDER_H

#include "output/series.h"
#include "output/syncer.h"
#include "record/chunk.h"
#include "record/target.h"

/**
 * struct recorder - a recording that has an output
 * @session: the caller's
 * @target: likewise
 * @output: what @session sees of this
 * @chunk: the trace being written
 * @chunk_name: its folder in the output; NULL if it is the whole output
 * @chunks: the finished ones
 * @rotation: waits until @chunk is full, or old
 * @live_round: flushes for --live
 * @flush_round: flushes for --flush
 * @sync: asks @syncer for a round
 * @syncer: NULL unless the output is on disk
 * @last_round: the trace's time at the round before
 * @totals: of the finished chunks
 */
struct recorder {
	struct session *session;
	struct target *target;
	struct session_output output;
	struct chunk *chunk;
	char *chunk_name;
	struct series chunks;
	struct waiter rotation;
	struct waiter live_round;
	struct waiter flush_round;
	struct waiter sync;
	struct syncer *syncer;
	u64 last_round;
	struct ctf_totals totals;
};

int recorder_start(struct recorder *rec, struct session *session,
		   struct target *target);
int recorder_rotate(struct recorder *rec);
int recorder_finish(struct recorder *rec, int err);

#endif /* RINGTAP_RECORD_RECORDER_H */
