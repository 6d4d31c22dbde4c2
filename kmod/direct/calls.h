/* SPDX-License-Identifier: GPL-2.0-only */
/* What the function tracer and the function graph tracer have in common. */
#ifndef RINGTAP_DIRECT_CALLS_H
#define RINGTAP_DIRECT_CALLS_H

#include "event.h"

bool ringtap_calls_plan_fits(const struct ringtap_plan *plan, u32 start,
			     u32 end);
int ringtap_calls_attach(struct ringtap_direct_event *event);
void ringtap_calls_detach(struct ringtap_direct_event *event);

/*
 * Returns true if the traced function was called by one of our probes. This
 * also guards against recursion.
 *
 * Probes run with interrupts disabled. So outside an NMI, if a probe is running
 * on this CPU, it must be the caller. In an NMI, one running probe may be the
 * code that the NMI interrupted, so only a second one must be the caller.
 */
static __always_inline bool
is_called_by_probe(const struct ringtap_direct_event *event)
{
	long __percpu *state = (long __percpu *)&event->cpus->state;
	long depth = DIRECT_DEPTH(this_cpu_read(*state));

	BUILD_BUG_ON(sizeof(local_t) != sizeof(long));
	return unlikely(depth) && (!in_nmi() || depth > 1);
}

/*
 * From sched_switch on, ftrace's event pid filter answers for the next task,
 * although the previous task is still running. ftrace's function tracers drop
 * the calls that the previous task makes in that window.
 */
static __always_inline bool
is_switching(const struct ringtap_direct_event *event)
{
	const struct task_struct *next = this_cpu_read(event->cpus->switched_to);

	return next && next != current;
}

/* Context: any. Each test is a single read, so preemption may be enabled. */
static __always_inline bool
ringtap_calls_are_ignored(const struct ringtap_direct_event *event)
{
	return is_called_by_probe(event) ||
	       (unlikely(event->pid_filter) && is_switching(event));
}

#endif /* RINGTAP_DIRECT_CALLS_H */
