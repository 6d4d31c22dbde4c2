/* SPDX-License-Identifier: GPL-2.0-only */
/* Lists the tables of a trace, in trace-cmd's layout. */
#ifndef RINGTAP_REPORT_LISTING_H
#define RINGTAP_REPORT_LISTING_H

#include "report/machine_tep.h"

void listing_print_table(const struct trace *trace, enum trace_text table);
void listing_add_event_names(const struct trace *trace,
			     const struct tep_options *options,
			     struct buf *out);
int listing_check_pattern(const char *text);
int listing_add_formats(const struct trace *trace, const char *text,
			struct buf *out);
int listing_check_formats(const struct trace *trace,
			  const struct tep_options *options);

#endif /* RINGTAP_REPORT_LISTING_H */
