// SPDX-License-Identifier: GPL-2.0-only
#include "format/dat/times.h"
#include "util/sort.h"

static int by_time(const void *left, const void *right)
{
	const struct time_sample *a = left, *b = right;

	return compare_u64(a->time, b->time);
}

/* Sorts the samples by time, and keeps only one sample for each time. */
void time_samples_sort(struct time_samples *samples)
{
	size_t kept = 1, i;

	if (!samples->count)
		return;
	vec_sort(samples, by_time);
	for (i = 1; i < samples->count; i++)
		if (samples->items[i].time != samples->items[kept - 1].time)
			samples->items[kept++] = samples->items[i];
	samples->count = kept;
}

static u64 to_host_time(const struct time_samples *samples, bool interpolates,
			u64 time)
{
	size_t low = 0, high = samples->count - 1;
	const struct time_sample *before;
	s64 span, interpolated = 0;

	if (samples->count < 2)
		return time + (samples->count ? samples->items[0].offset : 0);
	while (high - low > 1) {
		size_t middle = (low + high) / 2;

		if (time < samples->items[middle].time)
			high = middle;
		else
			low = middle;
	}

	before = &samples->items[low];
	span = (s64)(before[1].time - before->time);
	if (interpolates && span > 0)
		interpolated =
			(s64)((time - before->time) *
				      ((u64)before[1].offset - before->offset) +
			      span / 2) /
			span;
	return (time * before->scale >> before->fraction_bits) +
	       before->offset + interpolated;
}

/* A time that would be negative becomes 0. */
u64 dat_times_correct(const struct dat_times *times, u32 cpu, u64 time)
{
	u64 multiplier = times->multiplier;

	if (cpu < times->guest_cpus.count)
		time = to_host_time(&times->guest_cpus.items[cpu],
				    times->interpolates, time);
	if (multiplier)
		time = ((u32)time * multiplier >> times->shift) +
		       ((time >> 32) * multiplier << (32 - times->shift));
	time += times->offset;
	return (s64)time < 0 ? 0 : time;
}

void dat_times_free(struct dat_times *times)
{
	struct time_samples *samples;

	vec_for_each(samples, &times->guest_cpus)
		free(samples->items);
	free(times->guest_cpus.items);
	memset(&times->guest_cpus, 0, sizeof(times->guest_cpus));
}
