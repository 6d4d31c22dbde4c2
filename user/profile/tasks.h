/* SPDX-License-Identifier: GPL-2.0-only */
/* The tasks of a profile, and the order in which their rows are printed. */
#ifndef RINGTAP_PROFILE_TASKS_H
#define RINGTAP_PROFILE_TASKS_H

#include "profile/rows.h"

/**
 * struct profile_task - a thread; the idle threads of all CPUs are one task
 * @tid: its id
 * @comm: its first name in a switch or wake-up since its last exec, or empty
 * @stored_name: its name in the trace's table, or NULL
 * @is_asleep: it has left its CPU, was not running then, and has not been woken
 * @function: the function whose entry is its last event, or 0
 * @after_event: its last event is neither a stack nor from function_graph
 * @spare_stack: its last event, if that is a stack that no event has taken
 * @spare_time: the time of @spare_stack
 * @rows: its results
 */
struct profile_task {
	s32 tid;
	char comm[RINGTAP_COMM_SIZE + 1];
	const char *stored_name;
	bool is_asleep;
	u64 function;
	bool after_event;
	struct kernel_stack spare_stack;
	u64 spare_time;
	struct profile_rows rows;
};

/* @system and @cpus have the rows that belong to no task. Zero it at first. */
struct profile_tasks {
	VEC(struct profile_task *) list;
	struct map by_tid;
	struct profile_rows system;
	struct profile_rows cpus[MAX_CPUS];
};

struct profile_task *profile_tasks_get(struct profile_tasks *tasks,
				       const struct event *event, s32 tid);
void profile_tasks_print(struct profile_tasks *tasks,
			 const struct trace *machine, bool by_comm,
			 struct buf *out);
void profile_tasks_free(struct profile_tasks *tasks);

#endif /* RINGTAP_PROFILE_TASKS_H */
