// SPDX-License-Identifier: GPL-2.0-only
/*
 * The function graph tracer, on the direct lane. ftrace does not export its
 * graph hooks, but an fprobe uses them since Linux 6.14. Older fprobes do not
 * keep the depth of a call, and run out of memory for calls that block.
 */
#include <linux/ftrace.h>
#include <linux/slab.h>

#include "calls.h"
#include "graph.h"
#include "inline.h"
#include "state.h"

#ifdef HAVE_GRAPH_FPROBE

#include <linux/fprobe.h>

/* The layouts of ftrace's records. The checks compare them with the plans. */
struct entry_record {
	struct trace_entry ent;
	struct ftrace_graph_ent call;
	/* See ringtap_calls_attach(). */
	u32 nr_args;
} __packed;

struct exit_record {
	struct trace_entry ent;
	struct ftrace_graph_ret call;
	u64 calltime;
	u64 rettime;
} __packed;

#define ENTRY_RECORD_SIZE offsetof(struct entry_record, nr_args)

/**
 * struct ringtap_graph_tracer - one recording's function graph tracer
 * @entry: the ftrace:funcgraph_entry event; NULL until it is added
 * @exit: the ftrace:funcgraph_exit event; NULL until it is added
 * @hooks: list of &struct graph_hook
 * @missed: calls that the removed hooks have missed, not yet counted as lost
 */
struct ringtap_graph_tracer {
	const struct ringtap_direct_event *entry;
	const struct ringtap_direct_event *exit;
	struct list_head hooks;
	unsigned long missed;
};

/* The functions of one RINGTAP_IOC_ADD_GRAPH. */
struct graph_hook {
	struct fprobe fprobe;
	const struct ringtap_direct_event *entry;
	const struct ringtap_direct_event *exit;
	struct list_head node;
};

static struct graph_hook *hook_of(struct fprobe *fprobe)
{
	return container_of(fprobe, struct graph_hook, fprobe);
}

static __always_inline void assign_entry(struct entry_record *record,
					 unsigned long ip)
{
	record->call.func = ip;
	record->call.depth = current->curr_ret_depth;
	record->nr_args = 0;
}

static __always_inline void assign_exit(struct exit_record *record,
					unsigned long ip,
					struct ftrace_regs *regs, u64 calltime,
					u64 rettime)
{
	record->call.func = ip;
#ifdef CONFIG_FUNCTION_GRAPH_RETVAL
	record->call.retval = ftrace_regs_get_return_value(regs);
#endif
	record->call.depth = current->curr_ret_depth;
	record->call.overrun = atomic_read(&current->trace_overrun);
	record->calltime = calltime;
	record->rettime = rettime;
}

/*
 * ftrace takes the times of a call from the local clock. Readers use only their
 * difference, so the event's timestamp will do, if it is in nanoseconds.
 */
static __always_inline u64 call_time(const struct ringtap_direct_event *event,
				     u64 timestamp)
{
	return unlikely(event->clock) ? ringtap_clock_read() : timestamp;
}

/* Returns the result for fprobe. */
static noinline int record_entry(const struct ringtap_direct_event *event,
				 unsigned long ip, void *calltime)
{
	u64 called = 0;

	if (ringtap_calls_are_ignored(event))
		return 1;
	RINGTAP_PROBE_ANY(event, struct entry_record, ENTRY_RECORD_SIZE,
			  assign_entry(entry, ip),
			  called = call_time(event, now));
	store_u64(calltime, called);
	return !called;
}

/*
 * A result other than 0 tells fprobe not to hook the return, so a call that is
 * left out has no exit event either. The recorder makes many calls, so it is
 * tested for first.
 */
static int probe_entry(struct fprobe *fprobe, unsigned long ip,
		       unsigned long return_ip, struct ftrace_regs *regs,
		       void *calltime)
{
	const struct ringtap_direct_event *event = hook_of(fprobe)->entry;

	return ringtap_event_is_hidden(event) ?
		       1 :
		       record_entry(event, ip, calltime);
}

static noinline void record_exit(const struct ringtap_direct_event *event,
				 unsigned long ip, struct ftrace_regs *regs,
				 u64 called, enum ringtap_inline_result tried)
{
	if (tried == INLINE_HELD)
		ringtap_inline_release(event);
	RINGTAP_PROBE_ANY(event, struct exit_record, sizeof(*entry),
			  assign_exit(entry, ip, regs, called,
				      call_time(event, now)));
}

static void probe_exit(struct fprobe *fprobe, unsigned long ip,
		       unsigned long return_ip, struct ftrace_regs *regs,
		       void *calltime)
{
	const struct ringtap_direct_event *event = hook_of(fprobe)->exit;
	enum ringtap_inline_result tried = INLINE_REFUSED;
	u64 called = load_u64(calltime);

	if (likely(event->kind == PROBE_IN_PLACE))
		tried = RINGTAP_PROBE_INLINE(event, PROBE_IN_PLACE, NULL,
					     struct exit_record,
					     assign_exit(entry, ip, regs,
							 called, __call.time));
	if (tried != INLINE_DONE)
		record_exit(event, ip, regs, called, tried);
}

/*
 * Hooks the functions at @addresses until the recording stops. Returns -ENOENT
 * if ftrace cannot trace one of them.
 */
int ringtap_graph_add(struct ringtap_direct *direct, unsigned long *addresses,
		      u32 count)
{
	struct ringtap_graph_tracer *tracer = direct->graph;
	struct graph_hook *hook;
	int err;

	if (!tracer || !tracer->entry || !tracer->exit)
		return -ENODATA;
	hook = kzalloc(sizeof(*hook), GFP_KERNEL);
	if (!hook)
		return -ENOMEM;

	hook->entry = tracer->entry;
	hook->exit = tracer->exit;
	hook->fprobe.entry_handler = probe_entry;
	hook->fprobe.exit_handler = probe_exit;
	hook->fprobe.entry_data_size = sizeof(u64);
	err = register_fprobe_ips(&hook->fprobe, addresses, count);
	if (err)
		kfree(hook);
	else
		list_add(&hook->node, &tracer->hooks);
	return err;
}

/*
 * Each hook makes ftrace free a table of functions in an RCU callback. Wait for
 * those, or the trace would start with a great many calls of kfree().
 */
void ringtap_graph_start(struct ringtap_direct *direct)
{
	if (direct->graph)
		rcu_barrier();
}

/* Removes all hooks, and waits until their probes have returned. */
void ringtap_graph_stop(struct ringtap_direct *direct)
{
	struct ringtap_graph_tracer *tracer = direct->graph;
	struct graph_hook *hook, *next;

	if (!tracer || list_empty(&tracer->hooks))
		return;
	list_for_each_entry(hook, &tracer->hooks, node)
		disable_fprobe(&hook->fprobe);
	list_for_each_entry(hook, &tracer->hooks, node)
		unregister_fprobe(&hook->fprobe);
	/* On some kernels, unregister_fprobe() does not wait for the probes. */
	synchronize_rcu();

	list_for_each_entry_safe(hook, next, &tracer->hooks, node) {
		tracer->missed += hook->fprobe.nmissed;
		list_del(&hook->node);
		kfree(hook);
	}
}

/*
 * fprobe misses a call that nests too deeply, and does not say on which CPU. So
 * count both events of each such call on the first CPU that has a stream. No
 * probe may be running.
 */
void ringtap_graph_count_missed(struct ringtap_direct *direct)
{
	struct ringtap_graph_tracer *tracer = direct->graph;
	unsigned int cpu;

	if (!tracer)
		return;
	for_each_possible_cpu(cpu) {
		struct ringtap_direct_cpu *dc = per_cpu_ptr(direct->cpus, cpu);

		if (!dc->selected || !ringtap_stream_buffer(&dc->stream))
			continue;
		dc->stream.writer.lost += 2 * tracer->missed;
		dc->stream.writer.unencodable += 2 * tracer->missed;
		tracer->missed = 0;
	}
}

static enum ringtap_refusal check_size(const struct ringtap_direct_event *event,
				       u32 size)
{
	return ringtap_calls_plan_fits(event->plan, sizeof(struct trace_entry),
				       size) ?
		       RINGTAP_REFUSAL_NONE :
		       RINGTAP_REFUSAL_LAYOUT;
}

static enum ringtap_refusal check_entry(const struct ringtap_direct_event *event)
{
	return check_size(event, ENTRY_RECORD_SIZE);
}

static enum ringtap_refusal check_exit(const struct ringtap_direct_event *event)
{
	return check_size(event, sizeof(struct exit_record));
}

static int prepare(struct ringtap_direct_event *event)
{
	struct ringtap_direct *direct = event->direct;

	/* fprobe disables preemption once more than ftrace's own tracer does. */
	event->preempt_offset = PREEMPT_DISABLE_OFFSET;
	if (direct->graph)
		return 0;
	direct->graph = kzalloc(sizeof(*direct->graph), GFP_KERNEL);
	if (!direct->graph)
		return -ENOMEM;
	INIT_LIST_HEAD(&direct->graph->hooks);
	return 0;
}

static int attach_entry(struct ringtap_direct_event *event)
{
	int err = prepare(event) ?: ringtap_calls_attach(event);

	if (!err)
		event->direct->graph->entry = event;
	return err;
}

static int attach_exit(struct ringtap_direct_event *event)
{
	int err = prepare(event);

	/* The entry has already decided whether the call is recorded. */
	event->hidden_tgid = -1;
	event->pid_filter = false;
	event->cgroup = NULL;
	ringtap_event_choose_inline(event);
	if (!err)
		event->direct->graph->exit = event;
	return err;
}

const struct ringtap_direct_source ringtap_graph_entry_source = {
	.check = check_entry,
	.attach = attach_entry,
	.detach = ringtap_calls_detach,
};

const struct ringtap_direct_source ringtap_graph_exit_source = {
	.check = check_exit,
	.attach = attach_exit,
};

#else

static enum ringtap_refusal refuse(const struct ringtap_direct_event *event)
{
	return RINGTAP_REFUSAL_NO_FPROBE;
}

const struct ringtap_direct_source ringtap_graph_entry_source = { refuse };
const struct ringtap_direct_source ringtap_graph_exit_source = { refuse };

int ringtap_graph_add(struct ringtap_direct *direct, unsigned long *addresses,
		      u32 count)
{
	return -EOPNOTSUPP;
}

void ringtap_graph_start(struct ringtap_direct *direct)
{
}

void ringtap_graph_stop(struct ringtap_direct *direct)
{
}

void ringtap_graph_count_missed(struct ringtap_direct *direct)
{
}

#endif
