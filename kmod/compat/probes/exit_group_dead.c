// SPDX-License-Identifier: GPL-2.0-only
/* Since 6.16, sched_process_exit has a group_dead parameter. */
#include <linux/mm.h>
#include <trace/events/sched.h>

void (*probe)(struct task_struct *, bool) = trace_sched_process_exit;
