// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/common/durations.h"

#define BUCKET_BITS 6
#define NR_BUCKETS (1u << BUCKET_BITS)

/* Each range has its buckets from its first use on. */
struct histogram {
	u64 *ranges[NR_DURATION_RANGES];
};

/* In the lowest ranges, each value has a bucket of its own. */
static unsigned int bucket_shift(unsigned int range)
{
	return range > BUCKET_BITS ? range - 1 - BUCKET_BITS : 0;
}

static u64 middle_of(unsigned int range, unsigned int bucket)
{
	u64 width = 1ull << bucket_shift(range);

	return duration_range_start(range) + bucket * width + width / 2;
}

/* Call this after durations_add(), for every duration or for none. */
void durations_add_to_histogram(struct durations *durations, u64 ns)
{
	unsigned int range = duration_range_of(ns);
	u64 **buckets;

	if (unlikely(!durations->histogram)) {
		durations->histogram = xzalloc(sizeof(*durations->histogram));
		durations->min = ns;
	}
	durations->min = min_u64(durations->min, ns);
	buckets = &durations->histogram->ranges[range];
	if (unlikely(!*buckets))
		*buckets = xzalloc(NR_BUCKETS * sizeof(**buckets));
	(*buckets)[(ns - duration_range_start(range)) >> bucket_shift(range)]++;
}

/* Returns the shortest duration that @percent of all durations do not exceed. */
static u64 find_percentile(const struct durations *durations,
			   unsigned int percent)
{
	u64 rank = round_up(durations->count * percent, 100) / 100, seen = 0;
	unsigned int range, i;

	for (range = 0; rank < durations->count && range < NR_DURATION_RANGES;
	     range++) {
		const u64 *buckets = durations->histogram->ranges[range];

		for (i = 0; buckets && i < NR_BUCKETS; i++) {
			seen += buckets[i];
			if (seen >= rank)
				return min_u64(max_u64(middle_of(range, i),
						       durations->min),
					       durations->max);
		}
	}
	return durations->max;
}

void durations_find_percentiles(struct durations *durations)
{
	if (!durations->histogram)
		return;
	durations->p50 = find_percentile(durations, 50);
	durations->p99 = find_percentile(durations, 99);
}

/* The counts take far less memory than the histogram, which may then be freed. */
void durations_count_ranges(struct durations *durations)
{
	unsigned int first = duration_range_of(durations->min), range, i;
	unsigned int last = duration_range_of(durations->max);

	if (!durations->histogram)
		return;
	durations->by_range = xzalloc((last - first + 1) * sizeof(u64));
	for (range = first; range <= last; range++) {
		const u64 *buckets = durations->histogram->ranges[range];

		for (i = 0; buckets && i < NR_BUCKETS; i++)
			durations->by_range[range - first] += buckets[i];
	}
}

void durations_free_histogram(struct durations *durations)
{
	unsigned int range;

	if (!durations->histogram)
		return;
	for (range = 0; range < NR_DURATION_RANGES; range++)
		free(durations->histogram->ranges[range]);
	free(durations->histogram);
	durations->histogram = NULL;
}
