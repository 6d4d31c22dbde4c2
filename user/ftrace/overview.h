/* SPDX-License-Identifier: GPL-2.0-only */
/* Describes what is set in an instance, in the text of `trace-cmd stat`. */
#ifndef RINGTAP_FTRACE_OVERVIEW_H
#define RINGTAP_FTRACE_OVERVIEW_H

#include "ftrace/event_states.h"

/**
 * struct instance_overview - an instance, and what a recording may set outside it
 * @instance: the instance whose files are shown
 * @is_top: it is the top instance, or stands for it. What belongs to no instance is
 *          then shown too.
 * @tracer: the name of its tracer
 * @events: its events
 * @functions: patterns of functions to trace that are not in its files
 * @hidden_functions: the same for functions to leave out
 * @is_on: tracing is on
 */
struct instance_overview {
	struct instance instance;
	bool is_top;
	char *tracer;
	struct event_states events;
	struct strings functions;
	struct strings hidden_functions;
	bool is_on;
};

int instance_overview_print(const struct instance_overview *overview,
			    bool with_options, struct buf *out);
void instance_overview_free(struct instance_overview *overview);
void print_stack_tracer_state(struct buf *out);

#endif /* RINGTAP_FTRACE_OVERVIEW_H */
