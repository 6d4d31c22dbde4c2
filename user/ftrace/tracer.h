/* SPDX-License-Identifier: GPL-2.0-only */
/* Configures the tracer (-p) and the functions that it traces. */
#ifndef RINGTAP_FTRACE_TRACER_H
#define RINGTAP_FTRACE_TRACER_H

#include "ftrace/config.h"
#include "ftrace/instance.h"

bool tracer_is_available(const char *tracer);
int tracer_check(const char *tracer);
bool tracer_is_latency(const char *tracer);
bool tracer_works_in(const struct instance *instance, const char *tracer);
const char *tracer_why_ring(const struct ftrace_config *config);
char *tracer_choose_clock(const struct instance *instance,
			  const struct ftrace_config *config);
int tracer_prepare(const struct instance *instance,
		   const struct ftrace_config *config, int *graph_lock_fd);
int tracer_set(const struct instance *instance,
	       const struct ftrace_config *config);
int tracer_start(const struct instance *instance,
		 const struct ftrace_config *config);

#endif /* RINGTAP_FTRACE_TRACER_H */
