/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Statistics of durations, in memory that does not grow with their number. The
 * histogram has 64 buckets for each power of two, so the middle of a bucket is
 * within 0.8% of every value in it.
 */
#ifndef RINGTAP_ANALYSIS_COMMON_DURATIONS_H
#define RINGTAP_ANALYSIS_COMMON_DURATIONS_H

#include "util/mem.h"

/* Range 0 has only the duration 0. Range N begins at 2 to the power of N - 1. */
#define NR_DURATION_RANGES 65

struct histogram;

/**
 * struct durations - a set of durations, in nanoseconds; zeros are an empty set
 * @count: their number
 * @total: their sum
 * @min: the shortest one in the histogram
 * @max: the longest one
 * @p50: the median, once durations_find_percentiles() has set it
 * @p99: the 99th percentile, likewise
 * @histogram: NULL until a duration is added to it
 * @by_range: after durations_count_ranges(), the exact count of each range from
 *            that of @min to that of @max; NULL if there is no duration
 */
struct durations {
	u64 count;
	u64 total;
	u64 min;
	u64 max;
	u64 p50;
	u64 p99;
	struct histogram *histogram;
	u64 *by_range;
};

static inline void durations_add(struct durations *durations, u64 ns)
{
	durations->count++;
	durations->total += ns;
	durations->max = max_u64(durations->max, ns);
}

static inline unsigned int duration_range_of(u64 ns)
{
	return ns ? 64 - __builtin_clzll(ns) : 0;
}

static inline u64 duration_range_start(unsigned int range)
{
	if (range >= NR_DURATION_RANGES)
		return ~0ull;
	return range ? 1ull << (range - 1) : 0;
}

void durations_add_to_histogram(struct durations *durations, u64 ns);
void durations_find_percentiles(struct durations *durations);
void durations_count_ranges(struct durations *durations);
void durations_free_histogram(struct durations *durations);

#endif /* RINGTAP_ANALYSIS_COMMON_DURATIONS_H */
