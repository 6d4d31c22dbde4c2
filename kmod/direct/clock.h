/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Reads CLOCK_MONOTONIC in a probe. On x86-64 that needs no function call, as
 * long as the kernel keeps its time by the TSC.
 */
#ifndef RINGTAP_DIRECT_CLOCK_H
#define RINGTAP_DIRECT_CLOCK_H

#include <linux/ktime.h>
#include <linux/seqlock.h>

#ifdef CONFIG_X86_64

#include <asm/msr.h>
#include <asm/tsc.h>

#define TSC_CLOCK_SHIFT 32

/**
 * struct ringtap_tsc_clock - a copy of the timekeeper's formula for the time
 * @seq: changes with each update. A probe may interrupt an update, so a reader
 *       never waits for one.
 * @cycle_last: the TSC at the timekeeper's last update
 * @max_delta: the copy is valid for fewer cycles than this after @cycle_last;
 *             0 if it is not valid at all
 * @mult: nanoseconds per cycle, shifted left by TSC_CLOCK_SHIFT
 * @base: the time at @cycle_last, in whole nanoseconds
 * @fraction: the rest of that time, shifted left by TSC_CLOCK_SHIFT
 */
struct ringtap_tsc_clock {
	seqcount_t seq;
	u64 cycle_last;
	u64 max_delta;
	u64 mult;
	u64 base;
	u64 fraction;
};

extern struct ringtap_tsc_clock ringtap_tsc_clock;

void ringtap_clock_get(void);
void ringtap_clock_put(void);

static inline bool ringtap_clock_is_inline(void)
{
	return READ_ONCE(ringtap_tsc_clock.max_delta);
}

/*
 * Sets *@time to what ktime_get_mono_fast_ns() would return. Returns false if
 * the caller has to call that function instead. Context: any.
 */
static __always_inline bool ringtap_clock_read_inline(u64 *time)
{
	const struct ringtap_tsc_clock *clock = &ringtap_tsc_clock;
	unsigned int seq = raw_seqcount_begin(&clock->seq);
	u64 delta = rdtsc_ordered() - clock->cycle_last;

	if (unlikely(delta >= clock->max_delta))
		return false;
	*time = clock->base +
		((delta * clock->mult + clock->fraction) >> TSC_CLOCK_SHIFT);
	return !read_seqcount_retry(&clock->seq, seq);
}

#else

static inline void ringtap_clock_get(void)
{
}

static inline void ringtap_clock_put(void)
{
}

static inline bool ringtap_clock_is_inline(void)
{
	return true;
}

static __always_inline bool ringtap_clock_read_inline(u64 *time)
{
	*time = ktime_get_mono_fast_ns();
	return true;
}

#endif

static __always_inline u64 ringtap_clock_read(void)
{
	u64 time;

	/* Reading the TSC is slow, so do not try it if it is of no use. */
	if (likely(ringtap_clock_is_inline() &&
		   ringtap_clock_read_inline(&time)))
		return time;
	return ktime_get_mono_fast_ns();
}

#endif /* RINGTAP_DIRECT_CLOCK_H */
