// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>

#include "model/time_range.h"
#include "util/log.h"

bool time_range_is_valid_end(const char *text)
{
	u64 value;

	text += *text == '+';
	return parse_duration(text, &value) ||
	       parse_number(text, 0, ~0ull, &value);
}

bool time_range_is_relative(const struct time_range *range)
{
	return (range->from && *range->from == '+') ||
	       (range->to && *range->to == '+');
}

static int resolve_end(const char *text, const struct trace_clock *clock,
		       u64 first, u64 *time)
{
	const char *number = text + (*text == '+');

	if (!clock->frequency && !parse_number(number, 0, ~0ull, time))
		return fail(
			"the %s clock does not measure time, so '%s' has to be a whole number of its ticks",
			clock->name, text);
	if (clock->frequency && !parse_duration(number, time))
		return fail("%s seconds is more than a trace can hold", text);
	if (number != text)
		*time += min_u64(first, ~0ull - *time);
	else if (*time < first && isalpha((u8)text[strlen(text) - 1]))
		warning("%s is before the first event; +%s is that long after it",
			text, text);
	return 0;
}

/*
 * Sets *@from and *@to to the first and the last time in @range. @first is the
 * time of the first event. All three are times as `report` shows them.
 */
int time_range_resolve(const struct time_range *range,
		       const struct trace_clock *clock, u64 first, u64 *from,
		       u64 *to)
{
	*from = 0;
	*to = ~0ull;
	if ((range->from && resolve_end(range->from, clock, first, from)) ||
	    (range->to && resolve_end(range->to, clock, first, to)))
		return -1;
	if (*from > *to)
		return fail("--from %s is after --to %s", range->from,
			    range->to);
	return 0;
}

/* Fails if @range is reversed in any trace whose clock measures time. */
int time_range_check_order(const struct time_range *range)
{
	const struct trace_clock clock = { .frequency = NS_PER_S };
	u64 from, to;

	if (!range->from || !range->to ||
	    (*range->from == '+') != (*range->to == '+'))
		return 0;
	return time_range_resolve(range, &clock, 0, &from, &to);
}
