/* SPDX-License-Identifier: GPL-2.0-only */
/* Sums a trace up, for people or for programs. */
#ifndef RINGTAP_ANALYSIS_INFO_OVERVIEW_H
#define RINGTAP_ANALYSIS_INFO_OVERVIEW_H

#include "analysis/info/trace_stats.h"

#define CHART_COLUMNS 64

/**
 * struct overview - what there is to say
 * @path: of the trace
 * @input: the trace, read to its end
 * @stats: its counts
 * @top: the most events, tasks and losses to list as text
 */
struct overview {
	const char *path;
	const struct input *input;
	const struct trace_stats *stats;
	size_t top;
};

/**
 * struct chart - the rate over time
 * @nr_columns: how many are in use
 * @column_time: how long each lasts
 * @events: in each
 * @has_loss: likewise
 * @most: the most events in one
 */
struct chart {
	size_t nr_columns;
	u64 column_time;
	u64 events[CHART_COLUMNS];
	bool has_loss[CHART_COLUMNS];
	u64 most;
};

const char *overview_task_name(const struct event_count *task);
const char *overview_instance_name(const struct trace *trace, u32 instance);
u64 overview_ftrace_lost(const struct trace *trace);
void overview_make_chart(struct chart *chart, const struct trace_stats *stats);

void overview_print_text(struct buf *out, const struct overview *overview);
void overview_print_json(const struct overview *overview);

#endif /* RINGTAP_ANALYSIS_INFO_OVERVIEW_H */
