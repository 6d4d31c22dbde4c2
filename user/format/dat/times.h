/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Corrects timestamps as trace-cmd does when it reads them. A CTF clock cannot
 * express these corrections exactly, so ringtap applies them to each timestamp.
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
 * struct dat_times - the timestamp corrections, in the order they are applied
 * @guest_cpus: for each CPU of a guest, samples of the offset to the host's
 *              clock, sorted by time
 * @interpolates: interpolate between those samples
 * @is_scaled: the corrected times are nanoseconds, whatever the clock's name
 * @multiplier: if not 0, nanoseconds are ticks * @multiplier >> @shift
 * @shift: at most 32
 * @offset: added to every timestamp
 *
 * A zeroed struct makes no correction.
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

static inline bool dat_times_is_identity(const struct dat_times *times)
{
	return !times->guest_cpus.count && !times->multiplier && !times->offset;
}

#endif /* RINGTAP_FORMAT_DAT_TIMES_H */
