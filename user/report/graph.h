/* SPDX-License-Identifier: GPL-2.0-only */
/* Prints the events of the function_graph tracer as a call graph. */
#ifndef RINGTAP_REPORT_GRAPH_H
#define RINGTAP_REPORT_GRAPH_H

#include <event-parse.h>

#include "model/graph_call.h"

/**
 * struct graph_printer - what is needed to print the calls of one reader
 * @reader: gives the exit of a leaf
 * @keys: the fields that every kernel has
 * @result: the return value, on some kernels
 * @caller: the return address, on some kernels
 * @arguments: the registers with the arguments, on some kernels
 * @is_detailed: show these three without being asked by -O
 */
struct graph_printer {
	struct event_reader *reader;
	struct graph_keys keys;
	struct field_key result;
	struct field_key caller;
	struct field_key arguments;
	bool is_detailed;
};

/* The options that -O fgraph:NAME sets. */
extern struct tep_plugin_option graph_options[];

void graph_printer_init(struct graph_printer *graph,
			struct event_reader *reader, bool is_detailed);
bool graph_print(const struct graph_printer *graph, const struct event *event,
		 struct tep_handle *tep, struct trace_seq *out);

#endif /* RINGTAP_REPORT_GRAPH_H */
