// SPDX-License-Identifier: GPL-2.0-only
/*
 * The events in the "syscalls" system have no tracepoints of their own. One
 * probe on sys_enter and one on sys_exit find the event by system call number.
 */
#include <linux/compat.h>
#include <linux/ftrace.h>
#include <linux/nospec.h>
#include <linux/slab.h>
#include <trace/events/syscalls.h>

#include "../compat/events.h"
#include "inline.h"
#include "preemption.h"
#include "state.h"
#include "syscalls.h"
#include "user_memory.h"

#ifdef CONFIG_FTRACE_SYSCALLS

#define MAX_SYSCALL_ARGS 6

/*
 * The layout of ftrace's system call records. check() compares it with the
 * plan, which user space derives from the event's format file.
 */
struct syscall_record {
	struct trace_entry ent;
	int nr;
	/* The arguments on entry, or the return value on exit. */
	unsigned long values[MAX_SYSCALL_ARGS];
};

/**
 * struct ringtap_syscall_table - the entry events or the exit events of a lane
 * @raw: raw_syscalls:sys_enter or raw_syscalls:sys_exit. The table has a
 *       reference and a probe on it while it has events.
 * @nr_events: number of attached events
 * @events: the events, indexed by system call number
 */
struct ringtap_syscall_table {
	struct trace_event_file *raw;
	unsigned int nr_events;
	const struct ringtap_direct_event *events[NR_syscalls];
};

static const struct syscall_metadata *
metadata(const struct ringtap_direct_event *event)
{
	return event->file->event_call->data;
}

static bool is_exit(const struct ringtap_direct_event *event)
{
	return metadata(event)->exit_event == event->file->event_call;
}

static __always_inline void assign_call(struct syscall_record *record, int nr,
					struct pt_regs *regs, bool exiting)
{
	record->nr = nr;
	if (exiting)
		record->values[0] = syscall_get_return_value(current, regs);
	else
		syscall_get_arguments(current, regs, record->values);
}

static size_t record_size(unsigned int nr_values)
{
	return offsetof(struct syscall_record, values) +
	       nr_values * sizeof(long);
}

static bool ignores_task(const struct ringtap_direct_event *event)
{
	bool ignores;

	preempt_disable_notrace();
	ignores = ringtap_event_ignores_task(event, NULL);
	preempt_enable_notrace();
	return ignores;
}

/*
 * Context: may sleep. The user memory is read first, because
 * RINGTAP_PROBE_RECORD() disables interrupts.
 */
static noinline void record_with_memory(const struct ringtap_direct_event *event,
					int nr, struct pt_regs *regs)
{
	const struct syscall_metadata *call = metadata(event);
	size_t fixed_size = record_size(call->nb_args);
	unsigned long args[MAX_SYSCALL_ARGS];
	struct ringtap_user_memory memory;

	/*
	 * Filter first, so that an untraced task never takes a page fault here.
	 */
	if (ignores_task(event))
		return;
	syscall_get_arguments(current, regs, args);
	ringtap_user_memory_read(&memory, call, args, event->user_bytes);
	RINGTAP_PROBE_RECORD(event, NULL, struct syscall_record,
			     max(fixed_size + memory.size, sizeof(*entry)),
			     assign_call(entry, nr, regs, false),
			     ringtap_user_memory_put(&memory, (u8 *)entry,
						     fixed_size));
}

static __always_inline void
record_call(const struct ringtap_syscall_table *table, struct pt_regs *regs,
	    bool exiting)
{
	unsigned int nr = syscall_get_nr(current, regs);
	const struct ringtap_direct_event *event;

#ifdef ARCH_TRACE_IGNORE_COMPAT_SYSCALLS
	if (arch_trace_is_compat_syscall(regs))
		return;
#endif
	if (nr >= NR_syscalls)
		return;
	/*
	 * The address dependency keeps loads from the event from passing this
	 * load, so they never return uninitialised fields. Pairs with the
	 * release in attach().
	 */
	event = READ_ONCE(table->events[array_index_nospec(nr, NR_syscalls)]);
	if (!event)
		return;

	if (!exiting && compat_user_mask(metadata(event)))
		record_with_memory(event, nr, regs);
	else
		RINGTAP_PROBE_ANY(event, struct syscall_record, sizeof(*entry),
				  assign_call(entry, nr, regs, exiting));
}

static void probe_enter(void *table, struct pt_regs *regs, long id)
{
	record_call(table, regs, false);
}

static void probe_exit(void *table, struct pt_regs *regs, long ret)
{
	record_call(table, regs, true);
}

/*
 * Returns true if @plan reads the system call number, then the values, and then
 * each locator in order. The plan may read the last locator more than once, to
 * write a file name to a second field.
 */
static bool plan_fits(const struct ringtap_plan *plan, unsigned int nr_values,
		      unsigned int nr_locators)
{
	u32 done = ringtap_plan_match_copies(plan,
					     offsetof(struct syscall_record, nr),
					     sizeof(int), record_size(0),
					     nr_values * sizeof(long));
	u32 nr_reads = ringtap_plan_count_reads(plan);
	unsigned int i;

	if (!done || done + nr_locators > nr_reads ||
	    (!nr_locators && done != nr_reads))
		return false;
	for (i = 0; done + i < nr_reads; i++) {
		const struct ringtap_op *op = &plan->ops[done + i];
		unsigned int locator = min(i, nr_locators - 1);

		if ((op->kind != RINGTAP_OP_LOC_TEXT &&
		     op->kind != RINGTAP_OP_LOC_ARRAY) ||
		    op->offset !=
			    record_size(nr_values) + locator * sizeof(u32) ||
		    op->base)
			return false;
	}
	return true;
}

static struct trace_event_file *
get_raw_event(const struct ringtap_instance *instance, bool exiting)
{
	return ringtap_instance_get_event(instance, "raw_syscalls",
					  exiting ? "sys_exit" : "sys_enter");
}

/* User memory can be read only if the tracepoint lets its probes sleep. */
static enum ringtap_refusal
check_user_memory(const struct ringtap_direct *direct)
{
	struct trace_event_file *raw = get_raw_event(direct->instance, false);
	bool may_sleep;

	if (IS_ERR(raw))
		return RINGTAP_REFUSAL_NO_PROBE;
	may_sleep = tracepoint_is_faultable(raw->event_call->tp);
	trace_put_event_file(raw);

	if (!may_sleep)
		return RINGTAP_REFUSAL_UNSAFE;
	return direct->has_user_bytes ? RINGTAP_REFUSAL_NONE :
					RINGTAP_REFUSAL_USER_BYTES;
}

static enum ringtap_refusal check(const struct ringtap_direct_event *event)
{
	const struct trace_event_call *call = event->file->event_call;
	unsigned int nr_values = 1, nr_locators = 0;

	check_trace_callback_type_sys_enter(probe_enter);
	check_trace_callback_type_sys_exit(probe_exit);

	/* Check more than the name: a dynamic event can be in any system. */
	if (strcmp(call->class->system, "syscalls") || call->module ||
	    call->flags & (TRACE_EVENT_FL_DYNAMIC | TRACE_EVENT_FL_TRACEPOINT) ||
	    (unsigned int)metadata(event)->syscall_nr >= NR_syscalls)
		return RINGTAP_REFUSAL_NO_PROBE;
	if (!ringtap_preemption_is_known())
		return RINGTAP_REFUSAL_UNSAFE;

	if (!is_exit(event)) {
		nr_values = metadata(event)->nb_args;
		nr_locators = hweight32(compat_user_mask(metadata(event)));
	}
	if (nr_values > MAX_SYSCALL_ARGS || nr_locators > USER_MEMORY_MAX_ARGS ||
	    !plan_fits(event->plan, nr_values, nr_locators))
		return RINGTAP_REFUSAL_LAYOUT;
	return nr_locators ? check_user_memory(event->direct) :
			     RINGTAP_REFUSAL_NONE;
}

static int register_table(struct ringtap_syscall_table *table,
			  const struct ringtap_instance *instance, bool exiting)
{
	int err;

	table->raw = get_raw_event(instance, exiting);
	if (IS_ERR(table->raw))
		return -EOPNOTSUPP;
	err = tracepoint_probe_register_prio(table->raw->event_call->tp,
					     exiting ? probe_exit : probe_enter,
					     table, DIRECT_PRIORITY);
	if (err)
		trace_put_event_file(table->raw);
	return err;
}

static int attach(struct ringtap_direct_event *event)
{
	struct ringtap_syscall_table **slot =
		&event->direct->syscalls[is_exit(event)];
	struct ringtap_syscall_table *table =
		*slot ?: kzalloc(sizeof(*table), GFP_KERNEL);
	int err = 0;

	if (!table)
		return -ENOMEM;
	*slot = table;
	if (!table->nr_events)
		err = register_table(table, event->direct->instance,
				     is_exit(event));
	if (err)
		return err;
	/*
	 * ftrace's system call probe does not subtract what the tracepoint adds
	 * to the preempt count, so this probe does not either.
	 */
	event->preempt_offset = ringtap_preempt_offset(0);
	event->user_bytes = event->direct->user_bytes;
	table->nr_events++;
	/*
	 * The probe may already be running for other system calls. The event's
	 * fields must be visible before this pointer is, or the probe could use
	 * an uninitialised plan. Pairs with the READ_ONCE() in record_call().
	 */
	smp_store_release(&table->events[metadata(event)->syscall_nr], event);
	return 0;
}

/*
 * This does not free the table, because the probe may still be using it.
 * ringtap_direct_destroy() frees it after a grace period.
 */
static void detach(struct ringtap_direct_event *event)
{
	struct ringtap_syscall_table *table =
		event->direct->syscalls[is_exit(event)];

	WRITE_ONCE(table->events[metadata(event)->syscall_nr], NULL);
	if (--table->nr_events)
		return;
	tracepoint_probe_unregister(table->raw->event_call->tp,
				    is_exit(event) ? probe_exit : probe_enter,
				    table);
	trace_put_event_file(table->raw);
}

const struct ringtap_direct_source ringtap_syscall_source = {
	.check = check,
	.attach = attach,
	.detach = detach,
};

#else

const struct ringtap_direct_source ringtap_syscall_source;

#endif
