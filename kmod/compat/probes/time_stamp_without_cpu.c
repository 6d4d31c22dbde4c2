// SPDX-License-Identifier: GPL-2.0-only
/* Since 5.13, a ring buffer's clock is not told the CPU. */
#include <linux/ring_buffer.h>

u64 (*probe)(struct trace_buffer *buffer) = ring_buffer_time_stamp;
