// SPDX-License-Identifier: GPL-2.0-only
/* Attaches the probes from generate.h to their tracepoints. */
#include <linux/module.h>

#include "preemption.h"
#include "table.h"
#include "tracepoints.h"

static const struct ringtap_probe probes_start RINGTAP_PROBE_SECTION;

static const struct ringtap_probe *
find_probe(const struct trace_event_call *call)
{
	const struct ringtap_probe *probe = &probes_start;
	const struct module *mod;

	/* A dynamic event can have a tracepoint too, but has no module. */
	if (!(call->flags & TRACE_EVENT_FL_TRACEPOINT) ||
	    call->flags & TRACE_EVENT_FL_DYNAMIC)
		return NULL;
	mod = call->module;
	/*
	 * A module from outside the kernel's tree may have a copy of a header,
	 * with the same fields but other arguments.
	 */
	if (mod && test_bit(TAINT_OOT_MODULE, &mod->taints))
		return NULL;

	/*
	 * The compiler sees probes_start as a single object. Hide the pointer's
	 * origin, so that the loop may step past that object.
	 */
	OPTIMIZER_HIDE_VAR(probe);
	while (++probe != &ringtap_probes_end)
		if ((!probe->name || !strcmp(probe->name, call->tp->name)) &&
		    !strcmp(probe->system, call->class->system))
			return probe;
	return NULL;
}

/*
 * Returns true if the probe's fields (@ours) match the running kernel's
 * (@theirs), from which the event's format file and so its plan are derived.
 */
static bool same_layout(const struct trace_event_fields *ours,
			const struct trace_event_fields *theirs)
{
	for (; ours->type && theirs->type; ours++, theirs++) {
		if (theirs->type == TRACE_FUNCTION_TYPE ||
		    strcmp(ours->name, theirs->name) ||
		    ours->size != theirs->size || ours->align != theirs->align ||
		    ours->is_signed != theirs->is_signed)
			return false;
	}
	return !ours->type && !theirs->type;
}

static enum ringtap_refusal check(const struct ringtap_direct_event *event)
{
	const struct trace_event_call *call = event->file->event_call;
	const struct ringtap_probe *probe = find_probe(call);

	if (!probe)
		return RINGTAP_REFUSAL_NO_PROBE;
	if (!probe->functions[PROBE_GENERAL])
		return RINGTAP_REFUSAL_NOT_BUILT;
	if (!ringtap_preemption_is_known())
		return RINGTAP_REFUSAL_UNSAFE;
	if (event->plan->min_record > probe->fixed_size ||
	    !same_layout(probe->fields, call->class->fields_array))
		return RINGTAP_REFUSAL_LAYOUT;
	return RINGTAP_REFUSAL_NONE;
}

static bool suits_tasks_probe(const struct ringtap_direct_event *event,
			      const struct ringtap_probe *probe)
{
	return probe->functions[PROBE_TASKS] && event->kind == PROBE_FIXED &&
	       ringtap_event_is_plain(event) && event->plan->has_only_tasks &&
	       event->plan->min_record == probe->fixed_size;
}

static int attach(struct ringtap_direct_event *event)
{
	const struct trace_event_call *call = event->file->event_call;
	const struct ringtap_probe *probe = find_probe(call);

	if (suits_tasks_probe(event, probe))
		event->kind = PROBE_TASKS;
	event->probe = probe->functions[event->kind] ?:
			       probe->functions[PROBE_GENERAL];
	event->preempt_offset =
		ringtap_preempt_offset(ringtap_preemption_depth(call->tp));
	return tracepoint_probe_register_prio(call->tp, event->probe, event,
					      DIRECT_PRIORITY);
}

static void detach(struct ringtap_direct_event *event)
{
	const struct trace_event_call *call = event->file->event_call;

	tracepoint_probe_unregister(call->tp, event->probe, event);
}

const struct ringtap_direct_source ringtap_tracepoint_source = {
	.check = check,
	.attach = attach,
	.detach = detach,
};
