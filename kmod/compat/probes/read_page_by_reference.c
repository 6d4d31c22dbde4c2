// SPDX-License-Identifier: GPL-2.0-only
/* Late 6.12 kernels return a new read page through a pointer argument. */
#include <linux/ring_buffer.h>

int (*probe)(struct trace_buffer *, int,
	     struct buffer_data_read_page **) = ring_buffer_alloc_read_page;
