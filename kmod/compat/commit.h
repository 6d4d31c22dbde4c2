/* SPDX-License-Identifier: GPL-2.0-only */
/* Hides the differences in ring_buffer_unlock_commit() between kernels. */
#ifndef RINGTAP_COMPAT_COMMIT_H
#define RINGTAP_COMPAT_COMMIT_H

#include <linux/ring_buffer.h>

#include "features.h"

static inline void compat_commit(struct trace_buffer *buffer,
				 struct ring_buffer_event *event)
{
#ifdef HAVE_COMMIT_WITHOUT_EVENT
	ring_buffer_unlock_commit(buffer);
#else
	ring_buffer_unlock_commit(buffer, event);
#endif
}

#endif /* RINGTAP_COMPAT_COMMIT_H */
