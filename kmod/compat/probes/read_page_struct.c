// SPDX-License-Identifier: GPL-2.0-only
/* Since 6.8, a read page is a structure, and may span several pages. */
#include <linux/ring_buffer.h>

typeof(ring_buffer_read_page_data) *probe;
