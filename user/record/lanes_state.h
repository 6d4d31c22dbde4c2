/* SPDX-License-Identifier: GPL-2.0-only */
/* Which events of a recording are on which lane. */
#ifndef RINGTAP_RECORD_LANES_STATE_H
#define RINGTAP_RECORD_LANES_STATE_H

#include "capture/capture.h"
#include "ftrace/function_list.h"
#include "record/options.h"
#include "record/ring_causes.h"

/**
 * struct lane_event - an event that is on a lane, or has been
 * @class: its class, which the trace owns
 * @flags: its RINGTAP_EVENT_* bits for a filter and stacks on the direct lane
 */
struct lane_event {
	const struct event_class *class;
	u32 flags;
};

struct lane_events {
	struct lane_event *items;
	size_t count;
};

/**
 * struct lanes - the events of a recording, and their lanes
 * @options: the command line
 * @ftrace: has the instance in which the ring lane's events are enabled
 * @capture: receives the plans
 * @trace: receives the classes
 * @direct: the events of the direct lane, without the "ftrace" system
 * @ring: the same for the ring lane, including those that are not enabled
 * @follows_ring: the direct lane records only while the instance is on
 * @direct_functions: the direct lane traces functions, instead of ftrace's
 *                    tracer
 * @direct_graph: it does so for function_graph
 * @graph_functions: the functions that it is to hook for function_graph
 * @awaits_events: a request matches no event yet
 * @has_late_direct: the direct lane could take such events when they come
 * @common_cause: why every event takes the ring lane, or NULL
 * @stacks_for_all: RINGTAP_EVENT_* bits of the stacks that every event gets
 * @direct_stacks: those bits for the stacks that the direct lane can take
 * @ring_has_user_stacks: an event on the ring lane needs user stacks
 * @ring_without_user_stacks: "system:event" for the events on that lane that do
 *         not, until a warning has named them
 * @nr_ring: the number of classes on the ring lane, without the "ftrace" system
 * @causes: why those classes, and the tracer, are on the ring lane
 */
struct lanes {
	const struct record_options *options;
	const struct ftrace *ftrace;
	struct capture *capture;
	struct trace *trace;
	struct lane_events direct;
	struct lane_events ring;
	bool follows_ring;
	bool direct_functions;
	bool direct_graph;
	struct function_list graph_functions;
	bool awaits_events;
	bool has_late_direct;
	const char *common_cause;
	u32 stacks_for_all;
	u32 direct_stacks;
	bool ring_has_user_stacks;
	struct strings ring_without_user_stacks;
	size_t nr_ring;
	struct ring_causes causes;
};

static inline bool lanes_use_direct(const struct lanes *lanes)
{
	return lanes->direct.count || lanes->direct_functions;
}

static inline bool lanes_have_direct_buffers(const struct lanes *lanes)
{
	return lanes_use_direct(lanes) ||
	       (lanes->awaits_events && lanes->has_late_direct);
}

/* Markers always use the ring lane, and do not count here. */
static inline bool lanes_use_ring(const struct lanes *lanes)
{
	return lanes->nr_ring ||
	       (lanes->options->ftrace.tracer && !lanes->direct_functions);
}

#endif /* RINGTAP_RECORD_LANES_STATE_H */
