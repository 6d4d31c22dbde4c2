/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Reads the wake-ups and switches of a few tasks, for --snapshot-on-latency.
 * They are enabled in a separate instance, so the kernel does the filtering,
 * and the recording's events keep their lanes.
 */
#ifndef RINGTAP_FTRACE_SCHED_INSTANCE_H
#define RINGTAP_FTRACE_SCHED_INSTANCE_H

#include "ftrace/setup.h"
#include "schema/class.h"

/**
 * struct latency_limit - one --snapshot-on-latency
 * @tid: the thread that it is for, or 0 if it is for every thread named @comm
 * @comm: the name, if @tid is 0
 * @ns: the longest wait that causes no snapshot
 */
struct latency_limit {
	s32 tid;
	char comm[RINGTAP_COMM_SIZE];
	u64 ns;
};

struct latency_limits {
	struct latency_limit *items;
	size_t count;
};

enum task_change {
	TASK_WOKEN,
	TASK_SWITCHED_OUT,
	TASK_SWITCHED_IN,
	TASK_RENAMED,
	TASK_EXITED,
	/* Events were lost since the previous one. This has no time or task. */
	TASK_EVENTS_LOST,
};

/**
 * struct task_event - something that happened to one thread
 * @time: when it happened, on the kernel's monotonic clock
 * @order: keeps the order of a CPU's events that have the same @time
 * @change: what happened
 * @tid: the thread. It is 0 for a rename on some kernels, whose event does not
 *       say which thread was renamed.
 * @comm: the thread's name; for a rename, its old name
 */
struct task_event {
	u64 time;
	u64 order;
	enum task_change change;
	s32 tid;
	char comm[RINGTAP_COMM_SIZE];
};

/**
 * struct sched_instance - the instance and its reader; zeroed if unused
 * @log: removes @instance
 * @instance: the instance in which the events are enabled
 * @sources: the enabled events, and where their records have the task
 * @rings: one for each possible CPU
 * @pending: the events that were read, and not yet passed on
 * @nr_read: the events read so far, which gives &task_event.order
 * @read_until: the events up to this time have been passed on
 * @lost_until: the end of the last loss
 * @nr_lost: the events that were overwritten before they were read
 */
struct sched_instance {
	struct undo_log log;
	struct instance instance;
	VEC(struct sched_source) sources;
	VEC(struct sched_ring) rings;
	VEC(struct task_event) pending;
	u64 nr_read;
	u64 read_until;
	u64 lost_until;
	u64 nr_lost;
};

int sched_instance_open(struct sched_instance *sched,
			const struct ftrace *ftrace,
			const struct latency_limits *limits, u64 ring_size);
void sched_instance_read(struct sched_instance *sched,
			 void (*take)(const struct task_event *event,
				      void *context),
			 void *context);
void sched_instance_close(struct sched_instance *sched);

#endif /* RINGTAP_FTRACE_SCHED_INSTANCE_H */
