// SPDX-License-Identifier: GPL-2.0-only
#include <fnmatch.h>

#include "format/ctf/lttng.h"
#include "schema/task_states.h"

/*
 * The events that LTTng's analyses read, by name or by prefix. The analyses
 * cast the fields to plain integers, and fail on an event that has one of these
 * names but belongs to another system.
 */
static const struct known_event {
	const char *pattern;
	const char *system;
} known_events[] = {
	{ "sched_switch", "sched" },
	{ "sched_wakeup", "sched" },
	{ "sched_wakeup_new", "sched" },
	{ "sched_waking", "sched" },
	{ "sched_migrate_task", "sched" },
	{ "sched_pi_setprio", "sched" },
	{ "sched_process_*", "sched" },
	{ "sched_stat_*", "sched" },
	{ "sched_wait_task", "sched" },
	{ "irq_handler_*", "irq" },
	{ "softirq_*", "irq" },
	{ "block_rq_*", "block" },
	{ "block_bio_*", "block" },
	{ "hrtimer_*", "timer" },
	{ "mm_page_alloc", "kmem" },
	{ "mm_page_free", "kmem" },
	{ "net_dev_xmit", "net" },
	{ "netif_receive_skb", "net" },
	{ "writeback_pages_written", "writeback" },
	{ "power_cpu_frequency", "" },
	{ "sys_*", "" },
	{ "compat_sys_*", "" },
	{ "syscall_e*", "" },
	{ "exit_syscall*", "" },
	{ "lttng_*", "" },
};

static const struct known_event *find_known(const char *name)
{
	size_t i;

	for (i = 0; i < ARRAY_SIZE(known_events); i++)
		if (*known_events[i].pattern == *name &&
		    !fnmatch(known_events[i].pattern, name, 0))
			return &known_events[i];
	return NULL;
}

/*
 * Returns LTTng's name for @class, which the caller frees. Returns NULL if the
 * event must keep the name "system:event".
 */
static char *event_name(const struct event_class *class)
{
	const char *name = class->name;
	const struct known_event *known;

	if (streq(class->system, "syscalls") && starts_with(name, "sys_enter_"))
		return xasprintf("sys_%s", name + strlen("sys_enter_"));
	if (streq(class->system, "syscalls") && starts_with(name, "sys_exit_"))
		return xasprintf("exit_syscall_%s", name + strlen("sys_exit_"));
	if (event_class_is(class, "raw_syscalls", "sys_enter"))
		return xstrdup(name);
	if (event_class_is(class, "raw_syscalls", "sys_exit"))
		return xstrdup("exit_syscall");
	if (event_class_is(class, "power", "cpu_frequency"))
		return xstrdup("power_cpu_frequency");

	known = find_known(name);
	return known && !streq(known->system, class->system) ? NULL :
							       xstrdup(name);
}

static bool is_plain_integer(const struct field *field, unsigned int width)
{
	return field && field->form == FIELD_INTEGER && field->width == width &&
	       field->order == ORDER_OF_TRACE;
}

static bool ends_with(const char *text, const char *suffix)
{
	size_t length = strlen(text), suffix_length = strlen(suffix);

	return length >= suffix_length &&
	       streq(text + length - suffix_length, suffix);
}

/*
 * Converts prev_state to the values that LTTng's viewers expect. A kernel that
 * marks preemption with a higher bit than these two needs no conversion.
 */
static void adapt_state(const struct event_class *class, struct field *state)
{
	u64 preempted = task_states_find_preempted(class);

	if ((is_plain_integer(state, sizeof(u32)) ||
	     is_plain_integer(state, sizeof(u64))) &&
	    (preempted == RINGTAP_PREEMPTED ||
	     preempted == RINGTAP_OLD_PREEMPTED)) {
		state->op.kind = RINGTAP_OP_STATE;
		state->op.base = preempted;
	}
}

/*
 * Adds a field called @name with the thread group id of the thread in the
 * kernel's field @name. The caller has renamed the kernel's field.
 */
static void add_group(struct event_class *class, const char *name)
{
	const struct field *tid = event_class_find_field(class, name);
	struct field group;

	if (!is_plain_integer(tid, sizeof(u32)))
		return;
	group = (struct field){
		.name = xstrdup(name),
		.op = { RINGTAP_OP_GROUP, tid->op.offset, sizeof(u32) },
		.width = sizeof(u32),
		.is_signed = true,
		.is_added = true,
	};
	vec_push(&class->fields, group);
}

static void adapt_sched(struct event_class *class)
{
	struct field *field;

	vec_for_each(field, &class->fields) {
		if (streq(field->name, "prev_state"))
			adapt_state(class, field);
		if (!is_plain_integer(field, sizeof(u32)))
			continue;
		/*
		 * The kernel's "pid" is a thread id, which LTTng calls "tid".
		 */
		if (streq(field->name, "pid") || ends_with(field->name, "_pid"))
			field->ctf_name = xasprintf(
				"%.*stid",
				(int)(strlen(field->name) - strlen("pid")),
				field->name);
		if (ends_with(field->name, "prio") && field->is_signed)
			field->op.kind = RINGTAP_OP_PRIORITY;
	}
	if (streq(class->name, "sched_process_fork")) {
		add_group(class, "parent_pid");
		add_group(class, "child_pid");
	}
}

/*
 * Adds "rwbs" as LTTng's bit flags. The kernel's letters are kept as
 * "rwbs_text", because the flags cannot distinguish all operations.
 */
static void adapt_block(struct event_class *class)
{
	struct field *letters = event_class_find_field(class, "rwbs"), flags;

	if (!letters || letters->op.kind != RINGTAP_OP_TEXT)
		return;
	flags = (struct field){
		.name = xstrdup(letters->name),
		.op = { RINGTAP_OP_RWBS, letters->op.offset, letters->op.size },
		.width = sizeof(u32),
		.is_hex = true,
		.is_added = true,
	};
	letters->ctf_name = xstrdup("rwbs_text");
	vec_push(&class->fields, flags);
}

/*
 * Returns true if @text may be added a second time, under another name. A plan
 * that an earlier version of ringtap stored has each string only once.
 */
static bool may_repeat(const struct event_class *class,
		       const struct field *text)
{
	const struct ringtap_op *op = class->plan->ops;
	u32 count = 0, i;

	for (i = 0; i < class->plan->nr_ops; i++)
		count += op[i].kind == text->op.kind &&
			 op[i].offset == text->op.offset;
	return !class->has_stored_plan || count == 2;
}

/*
 * lttng-analyses needs the field "filename" of open() to be text. If the kernel
 * records only the address, the field becomes an enumeration with the single
 * label "unknown". Only a signed enumeration can cover all 64 bits.
 */
static void adapt_open(struct event_class *class)
{
	struct field *address = event_class_find_field(class, "filename"), name;
	const struct field *text = event_class_find_field(class,
							  "__filename_val");

	if (!address || address->form != FIELD_INTEGER)
		return;
	if (!text || text->op.kind != RINGTAP_OP_LOC_TEXT ||
	    !may_repeat(class, text)) {
		address->only_label = "unknown";
		address->is_signed = address->width == sizeof(u64);
		return;
	}
	name = *text;
	name.name = xstrdup(address->name);
	name.is_added = true;
	address->ctf_name = xstrdup("filename_address");
	vec_push(&class->fields, name);
}

/*
 * Implements &ctf_style.rename. New fields are added after the kernel's. The
 * caller must update the plan afterwards.
 */
void lttng_rename(struct event_class *class)
{
	const struct known_event *known = find_known(class->name);
	struct field *field;

	class->ctf_name = event_name(class);
	if (streq(class->system, "block"))
		adapt_block(class);
	if (event_class_is(class, "syscalls", "sys_enter_open") ||
	    event_class_is(class, "syscalls", "sys_enter_openat"))
		adapt_open(class);
	if (!known || !streq(known->system, class->system))
		return;
	if (streq(class->system, "sched"))
		adapt_sched(class);
	/*
	 * Analyses need a plain integer here. Of the fields that they read,
	 * only "vec" has a table of labels.
	 */
	field = event_class_find_field(class, "vec");
	if (field)
		field_drop_labels(field);
}

/* Returns the name of @class in the metadata. The caller frees it. */
char *ctf_event_name(const struct schema *schema,
		     const struct event_class *class)
{
	/*
	 * Analyses read "sys_enter" as a system call named "enter". If the
	 * trace also has an event for each system call, that would hide the
	 * real names.
	 */
	bool hides_calls = schema->tags & TAG_NAMED_CALL &&
			   event_class_is(class, "raw_syscalls", "sys_enter");

	if (class->ctf_name && !hides_calls)
		return xstrdup(class->ctf_name);
	return xasprintf("%s:%s", class->system, class->name);
}
