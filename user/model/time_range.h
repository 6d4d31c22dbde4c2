/* SPDX-License-Identifier: GPL-2.0-only */
/* The options --from and --to. */
#ifndef RINGTAP_MODEL_TIME_RANGE_H
#define RINGTAP_MODEL_TIME_RANGE_H

#include "model/trace.h"

/*
 * Each end is NULL, a number of seconds, a number with a unit, or a number of
 * ticks. With a leading '+', it counts from the first event.
 */
struct time_range {
	const char *from;
	const char *to;
};

bool time_range_is_valid_end(const char *text);
bool time_range_is_relative(const struct time_range *range);
int time_range_check_order(const struct time_range *range);
int time_range_resolve(const struct time_range *range,
		       const struct trace_clock *clock, u64 first, u64 *from,
		       u64 *to);

#endif /* RINGTAP_MODEL_TIME_RANGE_H */
