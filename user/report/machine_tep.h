/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * libtraceevent's handles for a trace, one for each machine. A handle has one table
 * of symbols and of strings, and a plugin serves only one format of each name.
 */
#ifndef RINGTAP_REPORT_MACHINE_TEP_H
#define RINGTAP_REPORT_MACHINE_TEP_H

#include "model/event.h"
#include "report/plugins.h"

/* How the handles are set up. A zeroed struct has the defaults of `report`. */
struct tep_options {
	bool nanoseconds;
	struct plugin_options plugins;
};

struct machine_teps;

/* The arguments must outlive the result. */
struct machine_teps *machine_teps_open(const struct trace *trace,
				       const struct tep_options *options);
struct tep_handle *machine_teps_all_formats(struct machine_teps *teps);
struct tep_event *machine_teps_load(struct machine_teps *teps,
				    const struct event *event,
				    struct tep_record *record);
void machine_teps_close(struct machine_teps *teps);

#endif /* RINGTAP_REPORT_MACHINE_TEP_H */
