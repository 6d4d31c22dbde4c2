/* SPDX-License-Identifier: GPL-2.0-only */
/* Prints the events of the function_graph tracer as a call graph. */
#ifndef RINGTAP_REPORT_GRAPH_H
#define RINGTAP_REPORT_GRAPH_H

#include <event-parse.h>

#include "model/graph_call.h"

void graph_print(struct trace_seq *out, struct tep_handle *tep,
		 const struct graph_keys *keys, struct event_reader *reader,
		 const struct graph_call *call);

#endif /* RINGTAP_REPORT_GRAPH_H */
