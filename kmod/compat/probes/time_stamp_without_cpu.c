// SPDX-License-Identifier: GPL-2.0-only
/* Since 5.13, ring_buffer_time_stamp() has no CPU parameter. */
#include <linux/ring_buffer.h>

u64 (*probe)(struct trace_buffer *buffer) = ring_buffer_time_stamp;
