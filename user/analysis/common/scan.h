/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * One pass over the traces of a query. It passes each event to the handlers that
 * asked for it, and decides which intervals may be part of the answer.
 */
#ifndef RINGTAP_ANALYSIS_COMMON_SCAN_H
#define RINGTAP_ANALYSIS_COMMON_SCAN_H

#include "analysis/common/trace_order.h"
#include "model/event_reader.h"

#define MAX_NEEDS 2

/**
 * struct needs - the events without which a question has no answer
 * @events: each is NULL, or patterns with commas between them. The trace must
 *          have an event that matches one of these patterns.
 * @record_options: the options of `ringtap record` that record those events and
 *                  the optional ones, quoted as for a shell. The first two
 *                  words select the main event, or the tracer.
 */
struct needs {
	const char *events[MAX_NEEDS];
	const char *record_options;
};

/**
 * struct left_out - the numbers of intervals that are not in the answer
 * @at_edges: they cross the start or the end of a trace, --from or --to
 * @over_losses: events were lost while they lasted
 * @incomplete: one of their events is missing, although no loss is marked
 */
struct left_out {
	u64 at_edges;
	u64 over_losses;
	u64 incomplete;
};

/**
 * struct listener - a part of a question; all members except @context are optional
 * @context: the first argument of the functions
 * @events: the events to pass to @on_event, as patterns with commas between them
 * @on_event: &scan.now is the time of the event
 * @on_trace: is called before the events of each trace. Pointers into the trace
 *            before it are no longer valid.
 * @on_loss: the next events of @cpu are missing
 *
 * Listeners are called in the order in which they were added.
 */
struct listener {
	void *context;
	const char *events;
	void (*on_event)(void *context, const struct event *event);
	void (*on_trace)(void *context, const struct trace *trace);
	void (*on_loss)(void *context, u32 cpu);
};

/**
 * struct edge - a place between two traces where events may be missing
 * @time: up to here, the traces have the events
 * @loss_end: the end of the last loss before it, on any CPU
 */
struct edge {
	u64 time;
	u64 loss_end;
};

struct class_listeners;

/**
 * struct scan - the state of the pass
 * @query: the user's options
 * @needs: the events that the traces must have
 * @open: opens a trace
 * @is_per_cpu: no interval moves between CPUs, so a loss affects only one CPU
 * @reader: for event_reader_key()
 * @current: the trace that is being read
 * @is_done: the traces have been read without a failure
 * @nr_cpus: one more than the highest CPU number so far
 * @first_event: the time of the first event of all traces
 * @start: the same, if all CPUs are known to be recorded from then on; otherwise 0
 * @now: the time of the current event, as `report` shows it
 * @from: the first time that the answer covers
 * @to: the last time that it may cover
 * @duration: the time that it has covered, over all finished traces
 * @lost: the number of events that were lost between @from and @to
 * @gaps: the number of losses of unknown size in that time
 * @overlapping: the number of events that were skipped, because an earlier trace
 *               covers their time
 * @lost_ns: for each CPU, how much of that time its losses cover
 * @next_time: the time after the end of the traces before this one, or 0
 * @edge_end: an interval that begins before this time crosses an edge
 * @loss_end: for each CPU, or for all in element 0, the end of the last loss
 * @edges: those that have been passed, in time order
 * @has_reached_next: the current trace has had an event after the next one's first
 * @is_shared: the current trace and its neighbour both have the events of their
 *             overlap, as far as is known
 * @last_shared: for each CPU, the time of the last event in an overlap
 * @traces: all traces, from order_traces()
 * @listeners: all listeners
 * @by_class: indexed by class id
 * @is_selected: indexed by class id; see &event_reader.is_selected
 * @is_met: for each of @needs, whether such an event has occurred
 *
 * The caller sets the first four members, and zeroes the rest.
 */
struct scan {
	const struct query *query;
	const struct needs *needs;
	open_trace_fn *open;
	bool is_per_cpu;

	struct event_reader reader;
	const struct trace_start *current;
	bool is_done;
	u32 nr_cpus;
	u64 first_event;
	u64 start;
	u64 now;
	u64 from;
	u64 to;
	u64 duration;
	u64 lost;
	u64 gaps;
	u64 overlapping;
	u64 lost_ns[MAX_CPUS];

	u64 next_time;
	u64 edge_end;
	u64 loss_end[MAX_CPUS];
	VEC(struct edge) edges;
	bool has_reached_next;
	bool is_shared;
	u64 last_shared[MAX_CPUS];
	struct trace_start *traces;
	VEC(struct listener) listeners;
	struct class_listeners *by_class;
	bool is_selected[RINGTAP_EXTENDED_ID];
	bool is_met[MAX_NEEDS];
};

void scan_listen(struct scan *scan, struct listener listener);
void scan_skip_class(struct scan *scan, const struct event *event);
int scan_run(struct scan *scan);
void scan_leave_out(const struct scan *scan, u64 begin, u32 cpu,
		    struct left_out *left_out);
void scan_leave_out_unopened(const struct scan *scan, u32 cpu,
			     struct left_out *left_out);
u64 scan_cut_length(const struct scan *scan, u64 begin, u32 cpu);
void scan_free(struct scan *scan);

bool trace_has_class(const struct trace *trace, const char *patterns);
char *needs_record_line(const struct needs *needs);
void left_out_add(struct left_out *sum, const struct left_out *more);

static inline struct field_key scan_key(struct scan *scan, const char *events,
					const char *field)
{
	return event_reader_key(&scan->reader, events, field);
}

/* Returns true if the user asked about what happens now on @cpu. */
static inline bool scan_covers(const struct scan *scan, u32 cpu)
{
	return scan->now >= scan->from &&
	       (!scan->query->cpus || cpus_have(scan->query->cpus, cpu));
}

/* Returns true if events of an interval that began at @begin may be missing. */
static inline bool scan_has_loss_since(const struct scan *scan, u64 begin,
				       u32 cpu)
{
	return begin < scan->loss_end[scan->is_per_cpu ? cpu : 0];
}

/*
 * Returns true if the interval from @begin to now, which ends on @cpu, belongs
 * in the answer. If it would belong there but is not whole, this counts it.
 */
static inline bool scan_accepts(const struct scan *scan, u64 begin, u32 cpu,
				struct left_out *left_out)
{
	if (likely(begin >= scan->edge_end && begin <= scan->now &&
		   !scan_has_loss_since(scan, begin, cpu)))
		return scan_covers(scan, cpu);
	scan_leave_out(scan, begin, cpu, left_out);
	return false;
}

#endif /* RINGTAP_ANALYSIS_COMMON_SCAN_H */
