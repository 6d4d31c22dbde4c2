// SPDX-License-Identifier: GPL-2.0-only
/*
 * Programs write to the top trace_marker, whose buffer is not ours to consume.
 * A copy in the recording's own ring obeys its clock, CPU mask and tracing_on.
 */
#include <linux/ring_buffer.h>

#include "compat/commit.h"
#include "compat/read_page.h"
#include "marker.h"

/* What a sub-buffer's header and a long entry's take. */
#define SUBBUF_OVERHEAD 24

/* ftrace prints the text up to its NUL, wherever that is. */
static void write_cut(struct trace_buffer *buffer, const void *record,
		      size_t size)
{
	static const char end[] = "\n";
	struct ring_buffer_event *event = ring_buffer_lock_reserve(buffer, size);
	void *copy;

	if (!event)
		return;
	copy = ring_buffer_event_data(event);
	memcpy(copy, record, size - sizeof(end));
	memcpy(copy + size - sizeof(end), end, sizeof(end));
	compat_commit(buffer, event);
}

/* Context: the writing task, with preemption off. */
static void copy_marker(struct trace_export *export, const void *record,
			unsigned int size)
{
	struct ringtap_markers *markers =
		container_of(export, struct ringtap_markers, export);
	struct trace_buffer *buffer = ringtap_instance_buffer(markers->instance);
	/* The marker's own ring may have larger sub-buffers. */
	size_t room = compat_subbuf_size(buffer) - SUBBUF_OVERHEAD;

	if (size > room)
		write_cut(buffer, record, room);
	else
		ring_buffer_write(buffer, size, (void *)record);
}

int ringtap_markers_register(struct ringtap_markers *markers,
			     const struct ringtap_instance *instance)
{
	int err;

	markers->instance = instance;
	markers->export.write = copy_marker;
	markers->export.flags = TRACE_EXPORT_MARKER;
	err = register_ftrace_export(&markers->export);
	if (err)
		markers->instance = NULL;
	return err;
}

/* Callers may still be in copy_marker() until an RCU grace period has passed. */
void ringtap_markers_unregister(struct ringtap_markers *markers)
{
	if (markers->instance)
		unregister_ftrace_export(&markers->export);
}
