// SPDX-License-Identifier: GPL-2.0-only
/* Since 6.2, ring_buffer_unlock_commit() has no event parameter. */
#include <linux/ring_buffer.h>

int (*probe)(struct trace_buffer *buffer) = ring_buffer_unlock_commit;
