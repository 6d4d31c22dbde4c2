/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Hides the differences in the event and tracepoint interfaces between kernels.
 */
#ifndef RINGTAP_COMPAT_EVENTS_H
#define RINGTAP_COMPAT_EVENTS_H

#include <linux/trace_events.h>

#include "features.h"

/*
 * The parameters of sched_process_exit and sched_switch. A probe needs the exact
 * prototype, because a call through a cast pointer would trap under kCFI.
 */
#ifdef HAVE_EXIT_GROUP_DEAD
#define COMPAT_EXIT_PARAMETERS struct task_struct *task, bool group_dead
#else
#define COMPAT_EXIT_PARAMETERS struct task_struct *task
#endif

#ifdef HAVE_SWITCH_WITH_STATE
#define COMPAT_SWITCH_PARAMETERS                                          \
	bool preempt, struct task_struct *prev, struct task_struct *next, \
		unsigned int prev_state
#else
#define COMPAT_SWITCH_PARAMETERS \
	bool preempt, struct task_struct *prev, struct task_struct *next
#endif

#ifndef HAVE_FAULTABLE_TRACEPOINTS
static inline bool tracepoint_is_faultable(struct tracepoint *tp)
{
	return false;
}
#endif

static inline bool compat_is_module_event(const struct trace_event_call *call)
{
#ifdef HAVE_DYNAMIC_EVENT_FLAG
	return !(call->flags & TRACE_EVENT_FL_DYNAMIC) && call->module;
#else
	return call->mod;
#endif
}

static inline void compat_reserve(struct trace_buffer **buffer,
				  struct trace_event_file *file,
				  unsigned long size)
{
#ifdef HAVE_RESERVE_WITH_CONTEXT
	trace_event_buffer_lock_reserve(buffer, file, 0, size, 0);
#else
	trace_event_buffer_lock_reserve(buffer, file, 0, size, 0, 0);
#endif
}

static inline u64 compat_time_stamp(struct trace_buffer *buffer)
{
#ifdef HAVE_TIME_STAMP_WITHOUT_CPU
	return ring_buffer_time_stamp(buffer);
#else
	return ring_buffer_time_stamp(buffer, raw_smp_processor_id());
#endif
}

#endif /* RINGTAP_COMPAT_EVENTS_H */
