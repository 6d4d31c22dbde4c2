// SPDX-License-Identifier: GPL-2.0-only
/* Since 6.16, a task's exit tells whether its process ends too. */
#include <linux/mm.h>
#include <trace/events/sched.h>

void (*probe)(struct task_struct *, bool) = trace_sched_process_exit;
