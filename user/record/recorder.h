/* SPDX-License-Identifier: GPL-2.0-only */
/* Writes a session to its output while it runs, optionally in chunks. */
#ifndef RINGTAP_RECORD_RECORDER_H
#define RINGTAP_RECORD_RECORDER_H

#include "output/series.h"
#include "output/syncer.h"
#include "record/chunk.h"
#include "record/target.h"

/**
 * struct recorder - a recording that has an output
 * @session: the recording; not owned
 * @target: the output; not owned
 * @output: the callbacks through which @session passes packets to @chunk
 * @chunk: the trace being written
 * @chunk_name: the directory of @chunk in the output; NULL without rotation
 * @chunks: the finished chunks
 * @rotation: waits until @chunk reaches --rotate-size or --rotate-time
 * @live_timer: flushes the buffers for --live
 * @flush_timer: flushes the buffers for --flush
 * @sync: a timer that asks @syncer to sync the output's files
 * @syncer: NULL unless the output is on disk
 * @last_live_flush: when @live_timer last ran, on the trace's clock
 * @totals: the counts of the finished chunks
 */
struct recorder {
	struct session *session;
	struct target *target;
	struct session_output output;
	struct chunk *chunk;
	char *chunk_name;
	struct series chunks;
	struct waiter rotation;
	struct waiter live_timer;
	struct waiter flush_timer;
	struct waiter sync;
	struct syncer *syncer;
	u64 last_live_flush;
	struct ctf_totals totals;
};

int recorder_set_up(struct recorder *rec, struct session *session,
		    struct target *target);
int recorder_begin(struct recorder *rec);
void recorder_abandon(struct recorder *rec);
int recorder_start(struct recorder *rec, struct session *session,
		   struct target *target);
int recorder_rotate(struct recorder *rec);
int recorder_finish(struct recorder *rec, int err);

#endif /* RINGTAP_RECORD_RECORDER_H */
