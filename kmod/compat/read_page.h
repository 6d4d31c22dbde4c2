/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Hides the differences in the ring buffer's page reading API between kernels.
 */
#ifndef RINGTAP_COMPAT_READ_PAGE_H
#define RINGTAP_COMPAT_READ_PAGE_H

#include <linux/err.h>
#include <linux/ring_buffer.h>

#include "features.h"

#ifdef HAVE_READ_PAGE_STRUCT

static inline size_t compat_subbuf_size(struct trace_buffer *buffer)
{
	return PAGE_SIZE << ring_buffer_subbuf_order_get(buffer);
}

static inline int compat_read_page(struct trace_buffer *buffer, void **page,
				   size_t size, int cpu, bool full)
{
	return ring_buffer_read_page(buffer, *page, size, cpu, full);
}

static inline void *compat_read_page_data(void *page)
{
	return ring_buffer_read_page_data(page);
}

#else /* Remove this branch when Linux 6.8 is the oldest supported. */

static inline size_t compat_subbuf_size(struct trace_buffer *buffer)
{
	return PAGE_SIZE;
}

static inline int compat_read_page(struct trace_buffer *buffer, void **page,
				   size_t size, int cpu, bool full)
{
	return ring_buffer_read_page(buffer, page, size, cpu, full);
}

static inline void *compat_read_page_data(void *page)
{
	return page;
}

#endif

/* Returns the page or an ERR_PTR(). */
static inline void *compat_alloc_read_page(struct trace_buffer *buffer, int cpu)
{
#ifdef HAVE_READ_PAGE_BY_REFERENCE
	struct buffer_data_read_page *page = NULL;
	int err = ring_buffer_alloc_read_page(buffer, cpu, &page);

	return err ? ERR_PTR(err) : page;
#else
	return ring_buffer_alloc_read_page(buffer, cpu);
#endif
}

#endif /* RINGTAP_COMPAT_READ_PAGE_H */
