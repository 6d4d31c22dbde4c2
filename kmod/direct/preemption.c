// SPDX-License-Identifier: GPL-2.0-only
/*
 * Detects whether this kernel's tracepoints call their probes with preemption
 * disabled or enabled. No header has that information, so the module defines a
 * tracepoint with the kernel's macros and calls it once.
 */
#include "../compat/events.h"
#include "event.h"
#include "preemption.h"

/* This defines only a tracepoint. It does not create an event in tracefs. */
TRACE_EVENT(ringtap_trial, TP_PROTO(int count), TP_ARGS(count),
	    TP_STRUCT__entry(), TP_fast_assign(), TP_printk(""));
DEFINE_TRACE(ringtap_trial, TP_PROTO(int count), TP_ARGS(count));

/* What a tracepoint adds to the preempt count; negative if that is unknown. */
static int added_depth __ro_after_init = -1;

/*
 * @task is the task that calls the tracepoint, and @count is its preempt count
 * before the call.
 */
static void probe_trial(void *task, int count)
{
	int added = preempt_count() - count;

	if (task == current && !irqs_disabled() && !migration_depth(current) &&
	    (added == 0 || added == PREEMPT_DISABLE_OFFSET))
		added_depth = added;
}

void __init ringtap_preemption_detect(void)
{
	if (register_trace_ringtap_trial(probe_trial, current))
		return;
	trace_ringtap_trial(preempt_count());
	/* Nothing else calls this tracepoint, so no grace period is needed. */
	unregister_trace_ringtap_trial(probe_trial, current);
}

/*
 * Returns false if tracepoints call their probes in an unexpected state, for
 * example with interrupts or migration disabled. The direct lane then refuses
 * tracepoints and system calls, because its probes might be unsafe, or their
 * flags might differ from ftrace's.
 */
bool ringtap_preemption_is_known(void)
{
	return added_depth >= 0;
}

/* Returns what @tracepoint adds to the preempt count while it calls a probe. */
int ringtap_preemption_depth(struct tracepoint *tracepoint)
{
	return tracepoint_is_faultable(tracepoint) ? 0 : added_depth;
}
