/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef RINGTAP_FTRACE_CLOCK_H
#define RINGTAP_FTRACE_CLOCK_H

#include "ftrace/instance.h"
#include "model/trace.h"

#define NO_POSIX_CLOCK (-1)

int clock_choose(const char *name, struct trace_clock *clock);
void clock_follow_wall(const struct instance *instance,
		       struct trace_clock *clock);
void clock_describe(const struct instance *instance, struct trace_clock *clock);
int clock_posix_id(const struct trace_clock *clock);
u64 kernel_clock_ns(int posix_id);
u64 clock_parse_timestamp(const char *text);
u64 clock_read_from_stats(const struct instance *instance);
u64 clock_now(const struct instance *instance, const struct trace_clock *clock);

#endif /* RINGTAP_FTRACE_CLOCK_H */
