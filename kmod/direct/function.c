// SPDX-License-Identifier: GPL-2.0-only
/* The function tracer, on the direct lane. */
#include <linux/ftrace.h>
#include <linux/slab.h>

#include "calls.h"
#include "function.h"
#include "inline.h"
#include "state.h"

#if defined(CONFIG_DYNAMIC_FTRACE) && defined(HAVE_FREE_FILTER_EXPORT)

/*
 * The layout of ftrace's function record. check() compares it with the plan,
 * which user space derives from the event's format file.
 */
struct function_record {
	struct trace_entry ent;
	unsigned long ip;
	unsigned long parent_ip;
	/*
	 * Not part of ftrace's record. In a packet, this is the length of
	 * args[].
	 */
	u32 nr_args;
};

#define FUNCTION_RECORD_SIZE offsetof(struct function_record, nr_args)

/**
 * struct ringtap_function_tracer - one recording's function tracer
 * @ops: the ftrace callback and its function filters
 * @event: the ftrace:function event; NULL until it is added
 * @failed: ftrace rejected a pattern, so the filters select the wrong functions
 * @running: @ops is registered
 */
struct ringtap_function_tracer {
	struct ftrace_ops ops;
	const struct ringtap_direct_event *event;
	bool failed;
	bool running;
};

static __always_inline void assign(struct function_record *record,
				   unsigned long ip, unsigned long parent_ip)
{
	record->ip = ip;
	record->parent_ip = parent_ip;
	record->nr_args = 0;
}

static const struct ringtap_direct_event *event_of(struct ftrace_ops *ops)
{
	return container_of(ops, struct ringtap_function_tracer, ops)->event;
}

static noinline void probe_function(unsigned long ip, unsigned long parent_ip,
				    struct ftrace_ops *ops,
				    struct ftrace_regs *regs)
{
	if (!ringtap_calls_are_ignored(event_of(ops)))
		RINGTAP_PROBE_ANY(event_of(ops), struct function_record,
				  FUNCTION_RECORD_SIZE,
				  assign(entry, ip, parent_ip));
}

static noinline void retry_function(unsigned long ip, unsigned long parent_ip,
				    struct ftrace_ops *ops)
{
	ringtap_inline_release(event_of(ops));
	probe_function(ip, parent_ip, ops, NULL);
}

static void inline_function(unsigned long ip, unsigned long parent_ip,
			    struct ftrace_ops *ops, struct ftrace_regs *regs)
{
	enum ringtap_inline_result result =
		RINGTAP_PROBE_INLINE(event_of(ops), PROBE_IN_PLACE, NULL,
				     struct function_record,
				     assign(entry, ip, parent_ip));

	if (result == INLINE_HELD)
		retry_function(ip, parent_ip, ops);
	else if (result == INLINE_REFUSED)
		probe_function(ip, parent_ip, ops, NULL);
}

static struct ringtap_function_tracer *get_tracer(struct ringtap_direct *direct)
{
	if (!direct->functions) {
		direct->functions = kzalloc(sizeof(*direct->functions),
					    GFP_KERNEL);
		if (direct->functions)
			direct->functions->ops.func = probe_function;
	}
	return direct->functions;
}

/*
 * Adds the glob @pattern to the filter, or to the notrace list if @hide is
 * true. ftrace may modify the string. Returns -EINVAL if no function matches.
 */
int ringtap_function_add_pattern(struct ringtap_direct *direct, char *pattern,
				 bool hide)
{
	struct ringtap_function_tracer *tracer = get_tracer(direct);
	int err;

	if (!tracer)
		return -ENOMEM;
	if (tracer->event)
		return -EBUSY;

	if (hide)
		err = ftrace_set_notrace(&tracer->ops, pattern, strlen(pattern),
					 0);
	else
		err = ftrace_set_filter(&tracer->ops, pattern, strlen(pattern),
					0);
	tracer->failed |= err;
	return err;
}

static enum ringtap_refusal check(const struct ringtap_direct_event *event)
{
	const struct ringtap_function_tracer *tracer = event->direct->functions;

	if (tracer && tracer->failed)
		return RINGTAP_REFUSAL_PATTERN;
	return ringtap_calls_plan_fits(event->plan,
				       offsetof(struct function_record, ip),
				       FUNCTION_RECORD_SIZE) ?
		       RINGTAP_REFUSAL_NONE :
		       RINGTAP_REFUSAL_LAYOUT;
}

static int attach(struct ringtap_direct_event *event)
{
	struct ringtap_function_tracer *tracer = get_tracer(event->direct);
	int err = tracer ? ringtap_calls_attach(event) : -ENOMEM;

	if (err)
		return err;
	event->preempt_offset = ringtap_preempt_offset(0);
	if (event->kind == PROBE_IN_PLACE)
		tracer->ops.func = inline_function;
	tracer->event = event;
	return 0;
}

int ringtap_function_start(struct ringtap_direct *direct)
{
	struct ringtap_function_tracer *tracer = direct->functions;
	int err;

	if (!tracer || !tracer->event)
		return 0;
	err = register_ftrace_function(&tracer->ops);
	tracer->running = !err;
	return err;
}

/*
 * Unregisters the tracer. ftrace waits for running callbacks, even on CPUs that
 * RCU considers idle.
 */
void ringtap_function_stop(struct ringtap_direct *direct)
{
	struct ringtap_function_tracer *tracer = direct->functions;

	if (!tracer || !tracer->running)
		return;
	unregister_ftrace_function(&tracer->ops);
	tracer->running = false;
}

void ringtap_function_free(struct ringtap_direct *direct)
{
	if (direct->functions)
		ftrace_free_filter(&direct->functions->ops);
	kfree(direct->functions);
}

const struct ringtap_direct_source ringtap_function_source = {
	.check = check,
	.attach = attach,
	.detach = ringtap_calls_detach,
};

#else

const struct ringtap_direct_source ringtap_function_source;

int ringtap_function_add_pattern(struct ringtap_direct *direct, char *pattern,
				 bool hide)
{
	return -EOPNOTSUPP;
}

int ringtap_function_start(struct ringtap_direct *direct)
{
	return 0;
}

void ringtap_function_stop(struct ringtap_direct *direct)
{
}

void ringtap_function_free(struct ringtap_direct *direct)
{
}

#endif
