/* SPDX-License-Identifier: GPL-2.0-only */
/* Checks that the times of a query's traces can be compared, and sorts the traces. */
#ifndef RINGTAP_ANALYSIS_COMMON_TRACE_ORDER_H
#define RINGTAP_ANALYSIS_COMMON_TRACE_ORDER_H

#include "analysis/common/query.h"
#include "model/input.h"

typedef struct input *open_trace_fn(const char *path,
				    const struct input_options *options);

/**
 * struct trace_start - how a trace begins; a single trace has only @path set
 * @path: the trace
 * @first_event: the time of its first event, or END_OF_TRACE
 * @cpu: the CPU of that event
 * @clock: its clock
 */
struct trace_start {
	const char *path;
	u64 first_event;
	u32 cpu;
	struct trace_clock clock;
};

/* The first event of a CPU, and the task that raised it. @time is 0 if there is none. */
struct cpu_start {
	u64 time;
	s32 tid;
	char comm[RINGTAP_COMM_SIZE + 1];
};

int check_clocks(const char *path, const struct input *input);
struct trace_start *order_traces(const struct query *query,
				 open_trace_fn *open);
bool has_first_event_of_next(const struct trace_start *start,
			     const struct query *query, open_trace_fn *open);
void read_cpu_starts(const struct trace_start *start, const struct query *query,
		     open_trace_fn *open, struct cpu_start cpus[MAX_CPUS]);

#endif /* RINGTAP_ANALYSIS_COMMON_TRACE_ORDER_H */
