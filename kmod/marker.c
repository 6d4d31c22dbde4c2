// SPDX-License-Identifier: GPL-2.0-only
/*
 * Programs write to the top trace_marker, whose buffer is not ours to consume.
 * A copy in the recording's own ring obeys its clock, CPU mask and tracing_on.
 */
#include <linux/ring_buffer.h>

#include "marker.h"

/* Context: the writing task, with preemption off. */
static void copy_marker(struct trace_export *export, const void *record,
			unsigned int size)
{
	struct ringtap_markers *markers =
		container_of(export, struct ringtap_markers, export);

	ring_buffer_write(ringtap_instance_buffer(markers->instance), size,
			  (void *)record);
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
