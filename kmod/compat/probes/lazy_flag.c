// SPDX-License-Identifier: GPL-2.0-only
/* PREEMPT_RT for 6.12, and every kernel since, can ask lazily for a switch. */
#include <linux/trace_events.h>

int probe = TRACE_FLAG_NEED_RESCHED_LAZY;
