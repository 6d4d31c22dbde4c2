// SPDX-License-Identifier: GPL-2.0-only
#include <linux/mm.h>
#include <trace/events/sched.h>

#include "calls.h"

/*
 * Returns true if @plan copies a record's bytes from @start to @end, and reads
 * nothing else. Newer kernels end some records with args[], which is empty
 * unless an option asks for the arguments.
 */
bool ringtap_calls_plan_fits(const struct ringtap_plan *plan, u32 start, u32 end)
{
	u32 done = ringtap_plan_match_copies(plan, start, end - start, 0, 0);

	if (!done)
		return false;
	if (done < plan->nr_ops &&
	    plan->ops[done].kind == RINGTAP_OP_TAIL_ARRAY &&
	    plan->ops[done].offset == end)
		done++;
	return done == ringtap_plan_count_reads(plan);
}

/* Remembers the next task, for is_switching(). */
static void probe_sched_switch(void *data, bool preempt,
			       struct task_struct *prev,
			       struct task_struct *next, unsigned int prev_state)
{
	const struct ringtap_direct_event *event = data;

	raw_cpu_ptr(event->cpus)->switched_to = next;
}

/*
 * If the record ends with args[], its structure must have a __u32 there, which
 * the probe sets to 0. In a packet, that is the length of the array.
 */
int ringtap_calls_attach(struct ringtap_direct_event *event)
{
	u32 size = event->plan->empty_tail_size;

	if (size && IS_ENABLED(CONFIG_HAVE_EFFICIENT_UNALIGNED_ACCESS)) {
		event->in_place_size = size + sizeof(u32) - RECORD_HEAD_SIZE;
		ringtap_event_choose_inline(event);
	}
	if (!event->pid_filter)
		return 0;
	check_trace_callback_type_sched_switch(probe_sched_switch);
	return tracepoint_probe_register_prio(event->file->event_call->tp,
					      probe_sched_switch, event,
					      INT_MAX);
}

void ringtap_calls_detach(struct ringtap_direct_event *event)
{
	if (event->pid_filter)
		tracepoint_probe_unregister(event->file->event_call->tp,
					    probe_sched_switch, event);
}
