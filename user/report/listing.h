/* SPDX-License-Identifier: GPL-2.0-only */
/* Prints the tables of a trace to standard output, in trace-cmd's layout. */
#ifndef RINGTAP_REPORT_LISTING_H
#define RINGTAP_REPORT_LISTING_H

#include "report/machine_tep.h"

void listing_put(const struct buf *text);
void listing_print_table(const struct trace *trace, enum trace_text table);
void listing_print_event_names(const struct trace *trace,
			       const struct tep_options *options);
int listing_check_pattern(const char *pattern);
void listing_print_formats(const struct trace *trace, const char *pattern);
int listing_check_formats(const struct trace *trace,
			  const struct tep_options *options);

#endif /* RINGTAP_REPORT_LISTING_H */
