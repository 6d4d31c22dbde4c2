/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Corrects timestamps as trace-cmd does when it reads them. A CTF clock cannot
 * say these things exactly, so they are applied once and for all.
 */
#ifndef RINGTAP_FORMAT_DAT_TIMES_H
#define RINGTAP_FORMAT_DAT_TIMES_H

#include "util/mem.h"

struct time_sample {
	u64 time;
	s64 offset;
	u64 scale;
	u64 fraction_bits;
};

struct time_samples {
	struct time_sample *items;
	size_t count;
};

/**
 * struct dat_times - the corrections, in their order; all zeros is none
 * @guest_cpus: for each, how its clock relates to its host's, sorted by time
 * @interpolates: between those samples
 * @is_scaled: the times are nanoseconds, whatever the clock is called
 * @multiplier: if not 0, nanoseconds are ticks * @multiplier >> @shift
 * @shift: at most 32
 * @offset: is added
 */
struct dat_times {
	VEC(struct time_samples) guest_cpus;
	bool interpolates;
	bool is_scaled;
	u32 multiplier;
	u32 shift;
	s64 offset;
};

void time_samples_sort(struct time_samples *samples);
u64 dat_times_correct(const struct dat_times *times, u32 cpu, u64 time);
void dat_times_free(struct dat_times *times);

static inline bool dat_times_are_right(const struct dat_times *times)
{
	return !times->guest_cpus.count && !times->multiplier && !times->offset;
}

#endif /* RINGTAP_FORMAT_DAT_TIMES_H */
