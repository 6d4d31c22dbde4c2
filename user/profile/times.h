/* SPDX-License-Identifier: GPL-2.0-only */
/* The count, the total and the extremes of some durations. */
#ifndef RINGTAP_PROFILE_TIMES_H
#define RINGTAP_PROFILE_TIMES_H

#include "util/mem.h"

/* @max_at and @min_at are the times at which the extremes first occurred. */
struct times {
	u64 count;
	u64 total;
	u64 max;
	u64 max_at;
	u64 min;
	u64 min_at;
};

static inline struct times times_of_one(u64 duration, u64 at)
{
	return (struct times){ 1, duration, duration, at, duration, at };
}

static inline void times_add(struct times *sum, struct times more)
{
	if (more.max > sum->max) {
		sum->max = more.max;
		sum->max_at = more.max_at;
	}
	if (!sum->count || (more.count && more.min < sum->min)) {
		sum->min = more.min;
		sum->min_at = more.min_at;
	}
	sum->count += more.count;
	sum->total += more.total;
}

#endif /* RINGTAP_PROFILE_TIMES_H */
