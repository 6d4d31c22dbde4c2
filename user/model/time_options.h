/* SPDX-License-Identifier: GPL-2.0-only */
/* The options of `report` that change the times of one trace. */
#ifndef RINGTAP_MODEL_TIME_OPTIONS_H
#define RINGTAP_MODEL_TIME_OPTIONS_H

#include "model/trace.h"

/**
 * struct time_options - how to show the times of a trace; zeros change nothing
 * @frequency: if not 0, the ticks per second, whatever the trace says
 * @offset: added to each time, after it was converted to nanoseconds
 * @no_date: do not add the wall-clock time that --date has recorded
 * @is_raw: show the stored ticks, with none of the trace's corrections
 *
 * These change the clocks and not the ticks, so the trace's tables, which refer to
 * ticks, stay valid.
 */
struct time_options {
	u64 frequency;
	s64 offset;
	bool no_date;
	bool is_raw;
};

void time_options_apply(const struct time_options *options,
			struct trace *trace);

static inline bool time_options_change_times(const struct time_options *options)
{
	return options->frequency || options->offset || options->no_date ||
	       options->is_raw;
}

#endif /* RINGTAP_MODEL_TIME_OPTIONS_H */
