/* SPDX-License-Identifier: GPL-2.0-only */
/* Pairs wake-ups with switches, to find the waits that exceed a limit. */
#ifndef RINGTAP_RECORD_LATENCY_WATCH_H
#define RINGTAP_RECORD_LATENCY_WATCH_H

#include "ftrace/sched_instance.h"

/**
 * struct task_wait - the time from a thread's wake-up until it runs
 * @tid: the thread
 * @comm: its name
 * @begin: the time of the wake-up, on the kernel's monotonic clock
 * @ns: the length of the wait
 */
struct task_wait {
	s32 tid;
	char comm[RINGTAP_COMM_SIZE];
	u64 begin;
	u64 ns;
};

/**
 * struct latency_watch - the waits that have begun; zeroed if unused
 * @tasks: one for each limit
 * @nr_exited: the limits for a pid whose thread has exited
 * @nr_waits: the waits that have ended, whether or not they exceeded a limit
 * @longest: the longest of them; all zeros if there is none
 */
struct latency_watch {
	VEC(struct watched_task) tasks;
	u32 nr_exited;
	u64 nr_waits;
	struct task_wait longest;
};

void latency_watch_init(struct latency_watch *watch,
			const struct latency_limits *limits);
bool latency_watch_take(struct latency_watch *watch,
			const struct task_event *event, struct task_wait *wait);
void latency_watch_free(struct latency_watch *watch);

#endif /* RINGTAP_RECORD_LATENCY_WATCH_H */
