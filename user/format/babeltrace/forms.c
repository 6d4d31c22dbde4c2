// SPDX-License-Identifier: GPL-2.0-only
#include <fnmatch.h>

#include "format/babeltrace/forms.h"

#define COMM FORM_COMM, "comm"
#define PID FORM_INT, "pid", "tid"
#define PRIO FORM_PRIORITY, "prio"
#define TASK_TEXT(more) "\"comm=%s pid=%d " more "\", REC->comm, REC->pid, "
#define DEVICE FORM_UNSIGNED, "dev"
#define SECTOR FORM_U64, "sector"
#define NR_SECTORS FORM_UNSIGNED, "nr_sector"
#define RWBS FORM_RWBS, "rwbs", "rwbs_text"
#define COMMAND FORM_STRING, "cmd", .is_optional = true
#define DEVICE_VALUES "REC->dev >> 20, REC->dev & 0xfffff, REC->rwbs, "

static const struct form forms[] = {
	{ "sched",
	  "sched_switch",
	  NULL,
	  "\"prev_comm=%s prev_pid=%d prev_prio=%d prev_state=%s%s ==> next_comm=%s next_pid=%d next_prio=%d\", "
	  "REC->prev_comm, REC->prev_pid, REC->prev_prio, "
	  "(REC->prev_state & 255) ? __print_flags(REC->prev_state & 255, \"|\", "
	  "{ 1, \"S\" }, { 2, \"D\" }, { 4, \"T\" }, { 8, \"t\" }, { 16, \"X\" }, "
	  "{ 32, \"Z\" }, { 64, \"P\" }, { 128, \"I\" }) : \"R\", "
	  "REC->prev_state & 256 ? \"+\" : \"\", "
	  "REC->next_comm, REC->next_pid, REC->next_prio",
	  { { FORM_COMM, "prev_comm" },
	    { FORM_INT, "prev_pid", "prev_tid" },
	    { FORM_PRIORITY, "prev_prio" },
	    { FORM_STATE, "prev_state" },
	    { FORM_COMM, "next_comm" },
	    { FORM_INT, "next_pid", "next_tid" },
	    { FORM_PRIORITY, "next_prio" } } },
	{ "sched",
	  "sched_@(waking|wakeup|wakeup_new)",
	  NULL,
	  TASK_TEXT("prio=%d target_cpu=%03d") "REC->prio, REC->target_cpu",
	  { { COMM },
	    { PID },
	    { FORM_WAKEUP_PRIORITY, "prio" },
	    { FORM_INT, "target_cpu" } } },
	{ "sched",
	  "sched_migrate_task",
	  NULL,
	  TASK_TEXT(
		  "prio=%d orig_cpu=%d dest_cpu=%d") "REC->prio, REC->orig_cpu, REC->dest_cpu",
	  { { COMM },
	    { PID },
	    { PRIO },
	    { FORM_INT, "orig_cpu" },
	    { FORM_INT, "dest_cpu" } } },
	{ "sched",
	  "sched_@(process_exit|process_free|process_wait|wait_task)",
	  NULL,
	  TASK_TEXT("prio=%d") "REC->prio",
	  { { COMM }, { PID }, { PRIO } } },
	{ "sched",
	  "sched_process_fork",
	  NULL,
	  "\"comm=%s pid=%d child_comm=%s child_pid=%d\", "
	  "REC->parent_comm, REC->parent_pid, REC->child_comm, REC->child_pid",
	  { { FORM_COMM, "parent_comm" },
	    { FORM_INT, "parent_pid", "parent_tid" },
	    { FORM_COMM, "child_comm" },
	    { FORM_INT, "child_pid", "child_tid" } } },
	{ "sched",
	  "sched_process_exec",
	  NULL,
	  "\"filename=%s pid=%d old_pid=%d\", __get_str(filename), REC->pid, REC->old_pid",
	  { { FORM_STRING, "filename" },
	    { PID },
	    { FORM_INT, "old_pid", "old_tid" } } },
	{ "sched",
	  "sched_stat_@(wait|sleep|iowait|blocked)",
	  NULL,
	  TASK_TEXT("delay=%llu [ns]") "REC->delay",
	  { { COMM }, { PID }, { FORM_U64, "delay" } } },
	{ "sched",
	  "sched_stat_runtime",
	  NULL,
	  TASK_TEXT("runtime=%llu [ns]") "REC->runtime",
	  { { COMM }, { PID }, { FORM_U64, "runtime" } } },
	{ "sched",
	  "sched_pi_setprio",
	  NULL,
	  TASK_TEXT("oldprio=%d newprio=%d") "REC->oldprio, REC->newprio",
	  { { COMM },
	    { PID },
	    { FORM_PRIORITY, "oldprio" },
	    { FORM_PRIORITY, "newprio" } } },
	{ "sched",
	  "sched_kthread_stop",
	  NULL,
	  "\"comm=%s pid=%d\", REC->comm, REC->pid",
	  { { COMM }, { PID } } },
	{ "sched",
	  "sched_kthread_stop_ret",
	  NULL,
	  "\"ret=%d\", REC->ret",
	  { { FORM_INT, "ret" } } },

	{ "irq",
	  "irq_handler_entry",
	  NULL,
	  "\"irq=%d name=%s\", REC->irq, __get_str(name)",
	  { { FORM_INT, "irq" }, { FORM_STRING, "name" } } },
	{ "irq",
	  "irq_handler_exit",
	  NULL,
	  "\"irq=%d ret=%s\", REC->irq, REC->ret ? \"handled\" : \"unhandled\"",
	  { { FORM_INT, "irq" }, { FORM_INT, "ret" } } },
	{ "irq",
	  "softirq_@(entry|exit|raise)",
	  "irq_",
	  "\"vec=%u [action=%s]\", REC->vec, __print_symbolic(REC->vec, "
	  "{ 0, \"HI\" }, { 1, \"TIMER\" }, { 2, \"NET_TX\" }, { 3, \"NET_RX\" }, "
	  "{ 4, \"BLOCK\" }, { 5, \"IRQ_POLL\" }, { 6, \"TASKLET\" }, "
	  "{ 7, \"SCHED\" }, { 8, \"HRTIMER\" }, { 9, \"RCU\" })",
	  { { FORM_UNSIGNED, "vec" } } },
	{ "irq_vectors",
	  "@(local_timer|reschedule|call_function|call_function_single|irq_work|x86_platform_ipi|*_apic|ipi)_@(entry|exit)",
	  "x86_irq_vectors_",
	  "\"vector=%d\", REC->vector",
	  { { FORM_INT, "vector" } } },

	{ "raw_syscalls",
	  "sys_enter",
	  NULL,
	  "\"NR %ld (%lx, %lx, %lx, %lx, %lx, %lx)\", REC->id, REC->args[0], "
	  "REC->args[1], REC->args[2], REC->args[3], REC->args[4], REC->args[5]",
	  { { FORM_LONG, "id" }, { FORM_ARGUMENTS, "args" } } },
	{ "raw_syscalls",
	  "sys_exit",
	  NULL,
	  "\"NR %ld = %ld\", REC->id, REC->ret",
	  { { FORM_LONG, "id", .is_optional = true }, { FORM_LONG, "ret" } } },

	{ "power",
	  "cpu_@(idle|frequency)",
	  "power_",
	  "\"state=%u cpu_id=%u\", REC->state, REC->cpu_id",
	  { { FORM_UNSIGNED, "state" }, { FORM_UNSIGNED, "cpu_id" } } },

	{ "block",
	  "block_rq_@(insert|issue|merge)",
	  NULL,
	  "\"%d,%d %s %u (%s) %llu + %u [%s]\", " DEVICE_VALUES
	  "REC->bytes, __get_str(cmd), REC->sector, REC->nr_sector, REC->comm",
	  { { DEVICE },
	    { SECTOR },
	    { NR_SECTORS },
	    { FORM_UNSIGNED, "bytes" },
	    { RWBS },
	    { COMM },
	    { COMMAND } } },
	{ "block",
	  "block_rq_@(complete|requeue|error)",
	  NULL,
	  "\"%d,%d %s (%s) %llu + %u [%d]\", " DEVICE_VALUES
	  "__get_str(cmd), REC->sector, REC->nr_sector, REC->error",
	  { { DEVICE },
	    { SECTOR },
	    { NR_SECTORS },
	    { FORM_INT, "error", "errors", true },
	    { RWBS },
	    { COMMAND } } },
};

/*
 * Returns the form of the event *@name, or NULL. @system is NULL if the trace
 * does not give one. If there is a form, LTTng's prefix is removed from *@name.
 */
const struct form *form_find(const char *system, const char **name)
{
	const struct form *form;

	for (form = forms; form < forms + ARRAY_SIZE(forms); form++) {
		const char *rest = *name;

		if (form->prefix && starts_with(rest, form->prefix))
			rest += strlen(form->prefix);
		if ((!system || streq(system, form->system)) &&
		    !fnmatch(form->names, rest, FNM_EXTMATCH)) {
			*name = rest;
			return form;
		}
	}
	return NULL;
}
