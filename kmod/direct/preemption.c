// SPDX-License-Identifier: GPL-2.0-only
/*
 * Finds out how this kernel's tracepoints call their probes: some turn
 * preemption off, and some leave it on. No header says which, so the module
 * makes a tracepoint with the same macros, and tries it.
 */
#include "../compat/events.h"
#include "preemption.h"
#include "probe.h"

/* Only the tracepoint comes of this, and no event. */
TRACE_EVENT(ringtap_trial, TP_PROTO(int count), TP_ARGS(count),
	    TP_STRUCT__entry(), TP_fast_assign(), TP_printk(""));
DEFINE_TRACE(ringtap_trial, TP_PROTO(int count), TP_ARGS(count));

/* What a tracepoint adds to the preempt count; negative if it is not known. */
static int added_depth __ro_after_init = -1;

/* @count is the preempt count of @task, which raises the tracepoint. */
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
	/* Nobody else raises it, so there is no caller to wait for. */
	unregister_trace_ringtap_trial(probe_trial, current);
}

/*
 * False if tracepoints do something else to their caller. Then nothing says
 * that a probe is safe, or that its record equals ftrace's.
 */
bool ringtap_preemption_is_known(void)
{
	return added_depth >= 0;
}

/* What one of the kernel's tracepoints adds to the preempt count. */
int ringtap_preemption_depth(struct tracepoint *tracepoint)
{
	return tracepoint_is_faultable(tracepoint) ? 0 : added_depth;
}
