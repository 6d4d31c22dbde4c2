// SPDX-License-Identifier: GPL-2.0-only
/* PREEMPT_RT for 6.1 adds preempt_lazy_count to the header of each record. */
#include <linux/trace_events.h>

size_t probe = offsetof(struct trace_entry, preempt_lazy_count);
