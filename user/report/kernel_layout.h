/* SPDX-License-Identifier: GPL-2.0-only */
/* Prints events in the layout of the kernel's `trace` file, for `ringtap show`. */
#ifndef RINGTAP_REPORT_KERNEL_LAYOUT_H
#define RINGTAP_REPORT_KERNEL_LAYOUT_H

#include "report/graph.h"

bool kernel_layout_begin(struct trace_seq *line,
			 const struct graph_printer *graph,
			 const struct event *event, struct tep_event *format,
			 struct tep_record *record);

#endif /* RINGTAP_REPORT_KERNEL_LAYOUT_H */
