/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Notices that ftrace has cleared an instance's ring, whatever made it do so. That
 * sets the count of read events to 0, which shows only if one had been read.
 */
#ifndef RINGTAP_FTRACE_RESETS_H
#define RINGTAP_FTRACE_RESETS_H

#include "ftrace/setup.h"

/**
 * struct resets - all zeros notices nothing
 * @instance: whose ring it is
 * @cpu: the one from which an event was read
 * @read: that CPU's count at the last look
 * @nr_own: the events in the ring's counters that are from before the recording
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
