// SPDX-License-Identifier: GPL-2.0-only
/*
 * Copies trace_marker writes into the recording's ring buffer.
 *
 * Programs write their markers to the top instance, whose buffer belongs to
 * other users and must not be consumed. A copy in the recording's own ring also
 * follows that ring's clock, CPU mask and tracing_on.
 */
#include <linux/ptrace.h>
#include <linux/ring_buffer.h>
#include <linux/unistd.h>
#include <asm/syscall.h>

#include "compat/commit.h"
#include "compat/read_page.h"
#include "marker.h"

/* Bytes taken by the sub-buffer header and by the header of a long entry. */
#define SUBBUF_OVERHEAD 24

/*
 * Gets the number of write system calls that the current task has completed.
 * Returns false unless the task is in write(), which creates exactly one
 * marker. Only then does the number identify the marker.
 */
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
 * Returns true if this CPU has already seen the marker. ftrace calls the hook
 * once for each instance that has the copy_trace_marker option. Preemption
 * stays disabled between those calls, so per-CPU state is enough.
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
 * Returns true if the original marker is being written to @buffer, so that a
 * copy would be a duplicate. The caller must have reserved the copy in @buffer.
 *
 * ftrace does not pass the marker's instance to the hook, but it calls the hook
 * before it commits the marker. A ring buffer allows only two uncommitted
 * writes per context. If the original and the copy are both in @buffer, a third
 * reservation therefore fails.
 */
static bool contains_original(struct trace_buffer *buffer)
{
	struct ring_buffer_event *third =
		ring_buffer_lock_reserve(buffer, sizeof(struct trace_entry));

	if (third)
		ring_buffer_discard_commit(buffer, third);
	return !third;
}

/*
 * The ftrace export hook. Context: the writing task, with preemption disabled.
 */
static void copy_marker(struct trace_export *export, const void *record,
			unsigned int size)
{
	static const char end[] = "\n";
	struct ringtap_markers *markers =
		container_of(export, struct ringtap_markers, export);
	struct trace_buffer *buffer = ringtap_instance_buffer(markers->instance);
	/*
	 * Truncate the marker if it comes from a ring with larger sub-buffers.
	 */
	size_t kept = min_t(size_t, size,
			    compat_subbuf_size(buffer) - SUBBUF_OVERHEAD);
	struct cgroup *cgroup = READ_ONCE(markers->watch->cgroup);
	struct ring_buffer_event *event;
	void *copy;

	if ((cgroup && !ringtap_cgroup_has(cgroup, current)) ||
	    is_duplicate(markers))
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
	/* Terminate a truncated text, or ftrace would print past the record. */
	if (kept < size)
		memcpy(copy + kept - sizeof(end), end, sizeof(end));
	compat_commit(buffer, event);
}

int ringtap_markers_register(struct ringtap_markers *markers,
			     const struct ringtap_instance *instance,
			     const struct ringtap_cgroup_watch *watch)
{
	int err;

	markers->last = alloc_percpu(struct ringtap_marker_write);
	if (!markers->last)
		return -ENOMEM;

	markers->instance = instance;
	markers->watch = watch;
	markers->export.write = copy_marker;
	markers->export.flags = TRACE_EXPORT_MARKER;
	err = register_ftrace_export(&markers->export);
	if (err)
		markers->instance = NULL;
	return err;
}

/* copy_marker() may still be running when this returns. */
void ringtap_markers_unregister(struct ringtap_markers *markers)
{
	if (markers->instance)
		unregister_ftrace_export(&markers->export);
}

/*
 * Call ringtap_markers_unregister() first, and then wait for an RCU grace
 * period: copy_marker() may still be running.
 */
void ringtap_markers_destroy(struct ringtap_markers *markers)
{
	free_percpu(markers->last);
}
