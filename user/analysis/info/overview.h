/* SPDX-License-Identifier: GPL-2.0-only */
/* Prints the summary of a trace, as text or as JSON. */
#ifndef RINGTAP_ANALYSIS_INFO_OVERVIEW_H
#define RINGTAP_ANALYSIS_INFO_OVERVIEW_H

#include "analysis/info/trace_stats.h"

#define CHART_COLUMNS 64

/**
 * struct overview - the data that `ringtap info` prints
 * @path: the path of the trace
 * @input: the trace, which has been read to its end
 * @stats: the counts for the trace
 * @top: the maximum number of events, tasks and losses to list as text
 */
struct overview {
	const char *path;
	const struct input *input;
	const struct trace_stats *stats;
	size_t top;
};

/**
 * struct chart - the event rate over time
 * @nr_columns: the number of columns in use
 * @column_time: the time span of one column
 * @events: the number of events in each column
 * @has_loss: for each column, whether events were lost in it
 * @max_events: the largest value in @events
 */
struct chart {
	size_t nr_columns;
	u64 column_time;
	u64 events[CHART_COLUMNS];
	bool has_loss[CHART_COLUMNS];
	u64 max_events;
};

const char *overview_instance_name(const struct trace *trace, u32 instance);
u64 overview_ftrace_lost(const struct trace *trace);
void overview_make_chart(struct chart *chart, const struct trace_stats *stats);

void overview_print_text(struct buf *out, const struct overview *overview);
void overview_print_json(const struct overview *overview);

#endif /* RINGTAP_ANALYSIS_INFO_OVERVIEW_H */
