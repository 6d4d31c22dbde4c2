/* SPDX-License-Identifier: GPL-2.0-only */
/* Loads the class of each selected event, and picks its cheapest lane. */
#ifndef RINGTAP_RECORD_LANES_H
#define RINGTAP_RECORD_LANES_H

#include "capture/capture.h"
#include "record/options.h"
#include "record/ring_causes.h"

/**
 * struct lanes - the events of a recording, and their lanes
 * @options: the command line
 * @ftrace: has the instance in which the ring lane's events are enabled
 * @capture: receives the plans
 * @trace: receives the classes
 * @direct: "system:event" for each event on the direct lane
 * @direct_functions: the direct lane traces functions, instead of ftrace's
 *                    tracer
 * @nr_ring: the number of classes on the ring lane, without the "ftrace" system
 * @causes: why those classes, and the tracer, are on the ring lane
 */
struct lanes {
	const struct record_options *options;
	const struct ftrace *ftrace;
	struct capture *capture;
	struct trace *trace;
	struct strings direct;
	bool direct_functions;
	size_t nr_ring;
	struct ring_causes causes;
};

static inline bool lanes_use_direct(const struct lanes *lanes)
{
	return lanes->direct.count || lanes->direct_functions;
}

/* Markers always use the ring lane, and do not count here. */
static inline bool lanes_use_ring(const struct lanes *lanes)
{
	return lanes->nr_ring ||
	       (lanes->options->ftrace.tracer && !lanes->direct_functions);
}

int lanes_assign(struct lanes *lanes);
int lanes_assign_new(struct lanes *lanes, int (*declare)(void *context),
		     void *context);
void lanes_free(struct lanes *lanes);

#endif /* RINGTAP_RECORD_LANES_H */
