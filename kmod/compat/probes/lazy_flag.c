// SPDX-License-Identifier: GPL-2.0-only
/* PREEMPT_RT for 6.12, and all later kernels, have a lazy reschedule flag. */
#include <linux/trace_events.h>

int probe = TRACE_FLAG_NEED_RESCHED_LAZY;
