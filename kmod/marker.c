// SPDX-License-Identifier: GPL-2.0-only
/*
 * Programs write to the top trace_marker, whose buffer is not ours to consume.
 * A copy in the recording's own ring obeys its clock, CPU mask and tracing_on.
 */
#include <linux/ptrace.h>
#include <linux/ring_buffer.h>
#include <linux/unistd.h>
#include <asm/syscall.h>

#include "compat/commit.h"
#include "compat/read_page.h"
#include "marker.h"

/* What a sub-buffer's header and a long entry's take. */
#define SUBBUF_OVERHEAD 24

/* The task's count of its writes, if it is in a call that makes just one marker. */
static bool get_write_number(u64 *number)
{
#ifdef CONFIG_TASK_XACCT
	*number = current->ioac.syscw;
	return !(current->flags & (PF_KTHREAD | PF_IO_WORKER)) &&
	       syscall_get_nr(current, current_pt_regs()) == __NR_write;
#else
	return false;
#endif
}

/*
 * ftrace calls the hook for each instance that has copy_trace_marker, and keeps
 * preemption off between those calls.
 */
static bool is_duplicate(struct ringtap_markers *markers)
{
	struct ringtap_marker_write *last = this_cpu_ptr(markers->last);
	struct ringtap_marker_write now = { current->start_time, current->pid };

	if (!get_write_number(&now.number))
		return false;
	if (now.start_time == last->start_time && now.tid == last->tid &&
	    now.number == last->number)
		return true;
	*last = now;
	return false;
}

/*
 * Whether the marker itself is in @buffer, in which the caller has reserved its
 * copy. The hook runs before the marker is committed, and a ring lets only two
 * writes of one context be open at a time.
 */
static bool contains_original(struct trace_buffer *buffer)
{
	struct ring_buffer_event *third =
		ring_buffer_lock_reserve(buffer, sizeof(struct trace_entry));

	if (third)
		ring_buffer_discard_commit(buffer, third);
	return !third;
}

/* Context: the writing task, with preemption off. */
static void copy_marker(struct trace_export *export, const void *record,
			unsigned int size)
{
	static const char end[] = "\n";
	struct ringtap_markers *markers =
		container_of(export, struct ringtap_markers, export);
	struct trace_buffer *buffer = ringtap_instance_buffer(markers->instance);
	/* The marker's own ring may have larger sub-buffers. */
	size_t kept = min_t(size_t, size,
			    compat_subbuf_size(buffer) - SUBBUF_OVERHEAD);
	struct ring_buffer_event *event;
	void *copy;

	if (is_duplicate(markers))
		return;
	event = ring_buffer_lock_reserve(buffer, kept);
	if (!event)
		return;
	if (contains_original(buffer)) {
		ring_buffer_discard_commit(buffer, event);
		return;
	}

	copy = ring_buffer_event_data(event);
	memcpy(copy, record, kept);
	/* ftrace prints the text up to its NUL, wherever that is. */
	if (kept < size)
		memcpy(copy + kept - sizeof(end), end, sizeof(end));
	compat_commit(buffer, event);
}

int ringtap_markers_register(struct ringtap_markers *markers,
			     const struct ringtap_instance *instance)
{
	int err;

	markers->last = alloc_percpu(struct ringtap_marker_write);
	if (!markers->last)
		return -ENOMEM;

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

/* That grace period has passed. */
void ringtap_markers_destroy(struct ringtap_markers *markers)
{
	free_percpu(markers->last);
}
