/* SPDX-License-Identifier: GPL-2.0-only */
/* An event of the direct lane, and the parts of its record that all events have. */
#ifndef RINGTAP_DIRECT_EVENT_H
#define RINGTAP_DIRECT_EVENT_H

#include <linux/sched.h>

#include "../cgroup_watch.h"
#include "clock.h"
#include "cpu.h"
#include "table.h"

/*
 * Probes run just before those of ftrace's events. So an event is recorded before
 * its own traceoff trigger fires, and before the stack that a trigger takes.
 * ftrace updates its pid filter in probes of a much higher and of a lower
 * priority, so both kinds of probe see the same state of that filter.
 */
#define DIRECT_PRIORITY (TRACEPOINT_DEFAULT_PRIO + 1)

/**
 * struct ringtap_direct_event - a probe's data
 * @cpus: the lane's per-CPU state
 * @inline_cpus: what an inline probe uses in place of @cpus. While the event has
 *               @flags, this is &ringtap_direct.unused_cpus, so the inline
 *               probe calls the general one without a test of its own.
 * @plan: how to encode the record
 * @cgroup: only the tasks in this cgroup are recorded; NULL for all tasks
 * @fast_room: free bytes that ringtap_put_fields_fast() needs in the packet;
 *             INT_MAX if the event has context fields
 * @id: a copy of @plan->id, which saves the inline probe a load
 * @tags: likewise
 * @hidden_tgid: the process whose task-context events are dropped; -1 for none
 * @in_place_size: size of the payload if the record can be built directly in
 *                 the packet, and 0 otherwise
 * @flags: RINGTAP_EVENT_FILTER and the flags for stacks
 * @kind: the fastest kind of probe that can record the event
 * @pid_filter: apply the instance's pid filter
 * @preempt_offset: what to subtract from the preempt count in the probe to get
 *         the value that ftrace would record
 * @user_bytes: how many bytes of a system call's path or buffer to keep
 * @context: one bit for each &enum ringtap_context_item to record
 * @context_size: size of those context fields in bytes
 * @clock: the ring buffer whose clock to read; NULL for the monotonic clock
 * @file: the event in the recording's instance. The events of the "ftrace"
 *        system have no file, and use that of sched_switch.
 * @module: the module that defines the event, or NULL. The lane has a reference
 *          on @file only if this is NULL, so that the module can be unloaded.
 * @probe: the function that is registered on the event's tracepoint
 * @source: the operations that attach and detach the probe
 * @direct: the lane that the event belongs to
 * @node: entry in &ringtap_direct.events or &ringtap_direct.detached
 *
 * Only @inline_cpus and @flags change while the probe is registered.
 */
struct ringtap_direct_event {
	struct ringtap_direct_cpu __percpu *cpus;
	struct ringtap_direct_cpu __percpu *inline_cpus;
	struct ringtap_plan *plan;
	struct cgroup *cgroup;
	size_t fast_room;
	u16 id;
	u32 tags;
	pid_t hidden_tgid;
	u32 in_place_size;
	u32 flags;
	enum ringtap_probe_kind kind;
	bool pid_filter;
	s8 preempt_offset;
	u8 user_bytes;
	u32 context;
	u32 context_size;
	struct trace_buffer *clock;
	struct trace_event_file *file;
	const struct module *module;
	void *probe;
	const struct ringtap_direct_source *source;
	struct ringtap_direct *direct;
	struct list_head node;
};

/**
 * struct ringtap_direct_source - the operations for one kind of event
 * @check: returns RINGTAP_REFUSAL_NONE if the event and its plan can be
 *         recorded, or else the reason why not. The pointer is NULL if the
 *         kernel does not support this kind of event.
 * @attach: registers the probe
 * @detach: unregisters the probe, which may still run until a grace period has
 *          passed; may be NULL
 */
struct ringtap_direct_source {
	enum ringtap_refusal (*check)(const struct ringtap_direct_event *event);
	int (*attach)(struct ringtap_direct_event *event);
	void (*detach)(struct ringtap_direct_event *event);
};

static __always_inline unsigned int
migration_depth(const struct task_struct *task)
{
#ifdef CONFIG_SMP
	return task->migration_disabled;
#else
	return 0;
#endif
}

/* Returns true if @event needs neither the pid filter nor any other clock. */
static inline bool
ringtap_event_is_plain(const struct ringtap_direct_event *event)
{
	return ringtap_clock_is_inline() && !event->clock && !event->pid_filter;
}

/* Sets @event->kind, for a record that the plan's fast path can encode. */
static inline void
ringtap_event_choose_inline(struct ringtap_direct_event *event)
{
	if (event->flags || event->context)
		return;
	event->kind = event->in_place_size && ringtap_event_is_plain(event) ?
			      PROBE_IN_PLACE :
			      PROBE_FIXED;
}

static __always_inline u64
ringtap_event_time(const struct ringtap_direct_event *event)
{
	return unlikely(event->clock) ? ring_buffer_time_stamp(event->clock) :
					ringtap_clock_read();
}

/*
 * Returns the preempt_offset for a probe that runs with @depth added to the
 * preempt count of the traced code. ftrace's own probe runs with preemption
 * disabled, and subtracts that level again only under CONFIG_PREEMPTION.
 */
static inline s8 ringtap_preempt_offset(int depth)
{
	return depth - PREEMPT_DISABLE_OFFSET + IS_ENABLED(CONFIG_PREEMPTION);
}

/*
 * Writes the flags, the preempt count and the thread id of a record. The first
 * two must match tracing_gen_ctx_dec(), which modules cannot call.
 */
static __always_inline void
ringtap_event_put_common(u8 *out, const struct ringtap_direct_event *event,
			 unsigned long irqflags)
{
	u8 flags = raw_irqs_disabled_flags(irqflags) ? TRACE_FLAG_IRQS_OFF : 0;
	unsigned int count;

	store_u32(out + 2, current->pid);
	if (unlikely(compat_has_resched_flags()))
		compat_put_resched_flags(&flags);

	count = preempt_count();
	if (unlikely(count > 0xf || migration_depth(current) ||
		     IS_ENABLED(CONFIG_PREEMPT_RT))) {
		if (count & NMI_MASK)
			flags |= TRACE_FLAG_NMI;
		if (count & HARDIRQ_MASK)
			flags |= TRACE_FLAG_HARDIRQ;
		if (in_serving_softirq())
			flags |= TRACE_FLAG_SOFTIRQ;
		if (softirq_count() >> (SOFTIRQ_SHIFT + 1))
			flags |= TRACE_FLAG_BH_OFF;
		count = min_t(u8, count & PREEMPT_MASK, 0xf) |
			min(migration_depth(current), 0xfu) << 4;
	}
	out[0] = flags;
	out[1] = count - event->preempt_offset;
}

/* Returns true if the recorder raised the event, and it is to be dropped. */
static __always_inline bool
ringtap_event_is_hidden(const struct ringtap_direct_event *event)
{
	return unlikely(current->tgid == event->hidden_tgid) && in_task();
}

/*
 * Returns true if neither the current task nor @other, which may be NULL, is in
 * the recording's cgroup. Preemption must be disabled.
 */
static __always_inline bool
ringtap_event_is_outside(const struct ringtap_direct_event *event,
			 const struct task_struct *other)
{
	return unlikely(event->cgroup) &&
	       !ringtap_cgroup_has(event->cgroup, current) &&
	       !(other && ringtap_cgroup_has(event->cgroup, other));
}

static __always_inline bool
ringtap_event_ignores_pid(const struct ringtap_direct_event *event)
{
	return unlikely(event->pid_filter) &&
	       trace_event_ignore_this_pid(event->file);
}

/* Preemption must be disabled. */
static __always_inline bool
ringtap_event_ignores_task(const struct ringtap_direct_event *event,
			   const struct task_struct *other)
{
	return ringtap_event_is_hidden(event) ||
	       ringtap_event_is_outside(event, other) ||
	       ringtap_event_ignores_pid(event);
}

#endif /* RINGTAP_DIRECT_EVENT_H */
