/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Detects that ftrace has cleared an instance's ring buffer, for any reason.
 * Clearing resets the "read events" counter to 0, which is visible only if an
 * event was read before.
 */
#ifndef RINGTAP_FTRACE_RESETS_H
#define RINGTAP_FTRACE_RESETS_H

#include "ftrace/setup.h"

/**
 * struct resets - detects a cleared ring; if zeroed, it detects nothing
 * @instance: the instance that owns the ring
 * @cpu: the CPU from which resets_prepare() read an event
 * @read: the "read events" counter of @cpu at the last check
 * @nr_own: how many events in the ring's counters predate the recording
 */
struct resets {
	const struct instance *instance;
	u32 cpu;
	u64 read;
	u64 nr_own;
};

void resets_prepare(struct resets *resets, const struct ftrace *ftrace);
bool resets_check(struct resets *resets);

#endif /* RINGTAP_FTRACE_RESETS_H */
