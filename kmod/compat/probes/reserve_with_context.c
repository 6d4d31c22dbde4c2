// SPDX-License-Identifier: GPL-2.0-only
/* Since 5.12, a record's flags and preempt count are one argument. */
#include <linux/trace_events.h>

typeof(trace_event_buffer_lock_reserve(NULL, NULL, 0, 0, 0)) probe;
