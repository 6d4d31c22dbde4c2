// SPDX-License-Identifier: GPL-2.0-only
/* Since 5.18, sched_switch has a prev_state parameter. */
#include <linux/mm.h>
#include <trace/events/sched.h>

void (*probe)(bool, struct task_struct *, struct task_struct *,
	      unsigned int) = trace_sched_switch;
