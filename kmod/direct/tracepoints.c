// SPDX-License-Identifier: GPL-2.0-only
/* Events that have a generated probe. */
#include "preemption.h"
#include "tracepoints.h"

static const struct ringtap_probe probes_start RINGTAP_PROBE_SECTION;

static const struct ringtap_probe *
find_probe(const struct trace_event_call *call)
{
	const struct ringtap_probe *probe = &probes_start;

	if (!(call->flags & TRACE_EVENT_FL_TRACEPOINT) || call->module)
		return NULL;

	/* The compiler knows of one element only. */
	OPTIMIZER_HIDE_VAR(probe);
	while (++probe != &ringtap_probes_end)
		if ((!probe->name || !strcmp(probe->name, call->tp->name)) &&
		    !strcmp(probe->system, call->class->system))
			return probe;
	return NULL;
}

/* The running kernel derives the event's tracefs format from @theirs. */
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
	if (!probe->function)
		return RINGTAP_REFUSAL_NOT_BUILT;
	if (!ringtap_preemption_is_known())
		return RINGTAP_REFUSAL_UNSAFE;
	if (event->plan->min_record > probe->fixed_size ||
	    !same_layout(probe->fields, call->class->fields_array))
		return RINGTAP_REFUSAL_LAYOUT;
	return RINGTAP_REFUSAL_NONE;
}

/*
 * ftrace's pid filter decides in probes of its own, before and after those of
 * the default priority, which is also that of its events.
 */
static int attach(struct ringtap_direct_event *event)
{
	const struct trace_event_call *call = event->file->event_call;

	event->preempt_offset =
		ringtap_preempt_offset(ringtap_preemption_depth(call->tp));
	return tracepoint_probe_register(call->tp, find_probe(call)->function,
					 event);
}

static void detach(struct ringtap_direct_event *event)
{
	const struct trace_event_call *call = event->file->event_call;

	tracepoint_probe_unregister(call->tp, find_probe(call)->function, event);
}

const struct ringtap_direct_source ringtap_tracepoint_source = {
	.check = check,
	.attach = attach,
	.detach = detach,
};
