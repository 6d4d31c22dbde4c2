/* SPDX-License-Identifier: GPL-2.0-only */
/* Gives each selected event its class, and the cheapest lane that can take it. */
#ifndef RINGTAP_RECORD_LANES_H
#define RINGTAP_RECORD_LANES_H

#include "capture/capture.h"
#include "record/options.h"
#include "record/ring_causes.h"

/**
 * struct lanes - the events of a recording
 * @options: what the user asked for
 * @ftrace: has the ring lane's switches
 * @capture: takes the plans
 * @trace: takes the classes
 * @direct: "system:event" of each event on the direct lane
 * @direct_functions: the function tracer is there too, and ftrace's is not needed
 * @nr_ring: how many are on the ring lane, a tracer's own apart
 * @causes: why they are there, and why the tracer is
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

/* Markers apart. */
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
