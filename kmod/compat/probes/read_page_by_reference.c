// SPDX-License-Identifier: GPL-2.0-only
/* Late 6.12 kernels hand a new read page back through an argument. */
#include <linux/ring_buffer.h>

int (*probe)(struct trace_buffer *, int,
	     struct buffer_data_read_page **) = ring_buffer_alloc_read_page;
