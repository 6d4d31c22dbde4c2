// SPDX-License-Identifier: GPL-2.0-only
/*
 * The events of single system calls have no tracepoints of their own: one probe
 * on each of sys_enter and sys_exit dispatches them by number.
 */
#include <linux/compat.h>
#include <linux/ftrace.h>
#include <linux/nospec.h>
#include <linux/slab.h>
#include <trace/events/syscalls.h>
#include <trace/syscall.h>

#include "lane.h"
#include "syscalls.h"

#ifdef CONFIG_FTRACE_SYSCALLS

#define MAX_SYSCALL_ARGS 6

/* suits() holds this against the plan, which comes from the event's format. */
struct syscall_record {
	struct trace_entry ent;
	int nr;
	/* The arguments, or the result. */
	unsigned long values[MAX_SYSCALL_ARGS];
};

/**
 * struct ringtap_syscall_table - the events of one direction
 * @raw: sys_enter or sys_exit, with a reference
 * @nr_events: in @events
 * @events: by system call number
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
	event = READ_ONCE(table->events[array_index_nospec(nr, NR_syscalls)]);
	if (!event)
		return;

	/* As ftrace's own probe does, which shows in the preempt count. */
	preempt_disable_notrace();
	RINGTAP_PROBE_RECORD(event, struct syscall_record, sizeof(*entry),
			     assign_call(entry, nr, regs, exiting));
	preempt_enable_notrace();
}

static void probe_enter(void *table, struct pt_regs *regs, long id)
{
	record_call(table, regs, false);
}

static void probe_exit(void *table, struct pt_regs *regs, long ret)
{
	record_call(table, regs, true);
}

static bool suits(const struct ringtap_direct_event *event)
{
	const struct trace_event_call *call = event->file->event_call;
	unsigned int nr_values;

	check_trace_callback_type_sys_enter(probe_enter);
	check_trace_callback_type_sys_exit(probe_exit);

	/* A probe that the user defines may take any system's name. */
	if (strcmp(call->class->system, "syscalls") || call->module ||
	    call->flags & (TRACE_EVENT_FL_DYNAMIC | TRACE_EVENT_FL_TRACEPOINT) ||
	    (unsigned int)metadata(event)->syscall_nr >= NR_syscalls)
		return false;

	nr_values = is_exit(event) ? 1 : metadata(event)->nb_args;
	return nr_values <= MAX_SYSCALL_ARGS &&
	       ringtap_plan_copies(event->plan,
				   offsetof(struct syscall_record, nr),
				   sizeof(int),
				   offsetof(struct syscall_record, values),
				   nr_values * sizeof(long));
}

static struct ringtap_syscall_table *
open_table(const struct ringtap_instance *instance, bool exiting)
{
	struct ringtap_syscall_table *table = kzalloc(sizeof(*table),
						      GFP_KERNEL);
	int err = -EOPNOTSUPP;

	if (!table)
		return ERR_PTR(-ENOMEM);
	table->raw = ringtap_instance_get_event(instance, "raw_syscalls",
						exiting ? "sys_exit" :
							  "sys_enter");
	if (!IS_ERR(table->raw)) {
		err = tracepoint_probe_register(table->raw->event_call->tp,
						exiting ? probe_exit :
							  probe_enter,
						table);
		if (!err)
			return table;
		trace_put_event_file(table->raw);
	}
	kfree(table);
	return ERR_PTR(err);
}

static int attach(struct ringtap_direct_event *event)
{
	struct ringtap_syscall_table **slot =
		&event->direct->syscalls[is_exit(event)];
	struct ringtap_syscall_table *table =
		*slot ?: open_table(event->direct->instance, is_exit(event));

	if (IS_ERR(table))
		return PTR_ERR(table);
	*slot = table;
	table->nr_events++;
	/* The event is whole before a probe can follow this. */
	smp_store_release(&table->events[metadata(event)->syscall_nr], event);
	return 0;
}

/* The lane frees the tables, after the grace period. */
static void detach(struct ringtap_direct_event *event)
{
	struct ringtap_syscall_table *table =
		event->direct->syscalls[is_exit(event)];

	if (--table->nr_events)
		return;
	tracepoint_probe_unregister(table->raw->event_call->tp,
				    is_exit(event) ? probe_exit : probe_enter,
				    table);
	trace_put_event_file(table->raw);
}

const struct ringtap_direct_source ringtap_syscall_source = {
	.suits = suits,
	.attach = attach,
	.detach = detach,
};

#else

const struct ringtap_direct_source ringtap_syscall_source;

#endif
