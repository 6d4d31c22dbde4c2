// SPDX-License-Identifier: GPL-2.0-only
/* The function tracer, on the direct lane. */
#include <linux/ftrace.h>
#include <linux/slab.h>
#include <trace/events/sched.h>

#include "function.h"
#include "probe.h"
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
 * @switch_file: a reference on sched_switch; NULL unless there is a pid filter
 * @failed: ftrace rejected a pattern, so the filters select the wrong functions
 * @running: @ops is registered
 */
struct ringtap_function_tracer {
	struct ftrace_ops ops;
	const struct ringtap_direct_event *event;
	struct trace_event_file *switch_file;
	bool failed;
	bool running;
};

/*
 * Returns true if the traced function was called by one of our probes. This
 * also guards against recursion.
 *
 * Probes run with interrupts disabled. So outside an NMI, if a probe is running
 * on this CPU, it must be the caller. In an NMI, one running probe may be the
 * code that the NMI interrupted, so only a second one must be the caller.
 */
static __always_inline bool is_called_by_probe(struct ringtap_direct_cpu *dc)
{
	long depth = DIRECT_DEPTH(local_read(&dc->state));

	return unlikely(depth) && (!in_nmi() || depth > 1);
}

/*
 * From sched_switch on, ftrace's event pid filter answers for the next task,
 * although the previous task is still running. ftrace's function tracer drops
 * the calls that the previous task makes in that window. Remember the next
 * task, so that is_switching() can drop the same calls.
 */
static void probe_sched_switch(void *data, bool preempt,
			       struct task_struct *prev,
			       struct task_struct *next, unsigned int prev_state)
{
	const struct ringtap_direct_event *event = data;

	raw_cpu_ptr(event->cpus)->switched_to = next;
}

static __always_inline bool is_switching(const struct ringtap_direct_cpu *dc)
{
	return dc->switched_to && dc->switched_to != current;
}

static void probe_function(unsigned long ip, unsigned long parent_ip,
			   struct ftrace_ops *ops, struct ftrace_regs *regs)
{
	const struct ringtap_direct_event *event =
		container_of(ops, struct ringtap_function_tracer, ops)->event;
	struct ringtap_direct_cpu *dc;

	preempt_disable_notrace();
	dc = raw_cpu_ptr(event->cpus);
	if (!is_called_by_probe(dc) &&
	    !(unlikely(event->pid_filter) && is_switching(dc)))
		RINGTAP_PROBE_RECORD(event, struct function_record,
				     FUNCTION_RECORD_SIZE, entry->ip = ip,
				     entry->parent_ip = parent_ip,
				     entry->nr_args = 0);
	preempt_enable_notrace();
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

/*
 * Returns true if @plan matches struct function_record. Newer kernels end the
 * record with args[], which is empty unless the func-args option is set.
 */
static bool plan_fits(const struct ringtap_plan *plan)
{
	u32 done =
		ringtap_plan_match_copies(plan,
					  offsetof(struct function_record, ip),
					  2 * sizeof(long), 0, 0);

	if (!done)
		return false;
	if (done < plan->nr_ops &&
	    plan->ops[done].kind == RINGTAP_OP_TAIL_ARRAY &&
	    plan->ops[done].offset == FUNCTION_RECORD_SIZE)
		done++;
	return done == ringtap_plan_count_reads(plan);
}

static enum ringtap_refusal check(const struct ringtap_direct_event *event)
{
	const struct ringtap_function_tracer *tracer = event->direct->functions;

	if (tracer && tracer->failed)
		return RINGTAP_REFUSAL_PATTERN;
	return plan_fits(event->plan) ? RINGTAP_REFUSAL_NONE :
					RINGTAP_REFUSAL_LAYOUT;
}

static int attach(struct ringtap_direct_event *event)
{
	struct ringtap_function_tracer *tracer = get_tracer(event->direct);
	struct trace_event_file *file;
	int err;

	if (!tracer)
		return -ENOMEM;
	if (event->pid_filter) {
		file = ringtap_instance_get_event(event->direct->instance,
						  "sched", "sched_switch");
		if (IS_ERR(file))
			return PTR_ERR(file);
		check_trace_callback_type_sched_switch(probe_sched_switch);
		err = tracepoint_probe_register_prio(file->event_call->tp,
						     probe_sched_switch, event,
						     INT_MAX);
		if (err) {
			trace_put_event_file(file);
			return err;
		}
		tracer->switch_file = file;
	}
	event->preempt_offset = ringtap_preempt_offset(PREEMPT_DISABLE_OFFSET);
	if (event->plan->empty_tail_size && !event->context &&
	    IS_ENABLED(CONFIG_HAVE_EFFICIENT_UNALIGNED_ACCESS)) {
		event->fast_room = event->plan->fixed_room;
		event->in_place_size = offsetofend(struct function_record,
						   nr_args) -
				       RECORD_HEAD_SIZE;
	}
	tracer->event = event;
	return 0;
}

static void detach(struct ringtap_direct_event *event)
{
	struct trace_event_file *file = event->direct->functions->switch_file;

	if (!file)
		return;
	tracepoint_probe_unregister(file->event_call->tp, probe_sched_switch,
				    event);
	trace_put_event_file(file);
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
	.detach = detach,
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
