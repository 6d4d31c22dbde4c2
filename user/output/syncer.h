/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Syncs the files of a running recording to disk. It uses a separate thread,
 * because a sync can take seconds.
 */
#ifndef RINGTAP_OUTPUT_SYNCER_H
#define RINGTAP_OUTPUT_SYNCER_H

#include "util/mem.h"
#include "util/thread.h"

struct syncer;

struct syncer *syncer_start(int output_fd, struct thread_step prepare);
void syncer_request(struct syncer *syncer, u64 chunk_number);
void syncer_stop(struct syncer *syncer);

#endif /* RINGTAP_OUTPUT_SYNCER_H */
