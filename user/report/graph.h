/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef RINGTAP_REPORT_GRAPH_H
#define RINGTAP_REPORT_GRAPH_H

#include <event-parse.h>

#include "util/mem.h"

bool graph_is_entry(const char *event_name);
bool graph_is_leaf(struct tep_event *entry_event, struct tep_record *entry,
		   struct tep_event *next_event, struct tep_record *next);
void graph_print_entry(struct trace_seq *out, struct tep_event *event,
		       struct tep_record *record);
void graph_print_exit(struct trace_seq *out, struct tep_event *event,
		      struct tep_record *record, bool is_leaf);

#endif /* RINGTAP_REPORT_GRAPH_H */
