/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Follows what each CPU is running, because an event of LTTng has neither a
 * thread nor the flags of an interrupt. It also collects the names of threads.
 */
#ifndef RINGTAP_FORMAT_BABELTRACE_TASKS_H
#define RINGTAP_FORMAT_BABELTRACE_TASKS_H

#include "format/babeltrace/layout.h"
#include "format/babeltrace/store.h"
#include "model/task_names.h"

#define MAX_NAMED_TASKS 2

enum task_role {
	ROLE_NONE,
	ROLE_SWITCH,
	ROLE_EXEC,
	ROLE_IRQ_ENTRY,
	ROLE_IRQ_EXIT,
	ROLE_SOFTIRQ_ENTRY,
	ROLE_SOFTIRQ_EXIT,
	ROLE_TASK_DUMP,
	ROLE_DISK_DUMP,
};

/**
 * struct task_keys - what the events of one class say about tasks
 * @role: what they change
 * @numbers: the integers that @role reads
 * @tids: the threads that they name
 * @names: the name of each of @tids, or the name of a disk
 * @own_name: the name of the event's own thread, or NULL
 */
struct task_keys {
	enum task_role role;
	const struct slot *numbers[2];
	const struct slot *tids[MAX_NAMED_TASKS];
	const struct slot *names[MAX_NAMED_TASKS];
	const struct slot *own_name;
};

/**
 * struct cpu_task - what one CPU is running
 * @is_known: @tid is valid
 * @tid: its thread
 * @nr_waiting: the number of records that wait for @tid to be known
 * @irq_depth: the number of interrupt handlers that it is in
 * @in_softirq: it is in a softirq
 */
struct cpu_task {
	bool is_known;
	s32 tid;
	u64 nr_waiting;
	u32 irq_depth;
	bool in_softirq;
};

/**
 * struct followed_tasks - the state of all CPUs
 * @store: has the records so far
 * @names: the last name of each thread
 * @state: TEXT_STATE, from LTTng's state dump
 * @dumped: the threads in @state
 * @nr_unknown: the number of records whose thread is not known
 * @cpus: the state of each CPU
 */
struct followed_tasks {
	struct store *store;
	struct task_names names;
	struct buf state;
	struct task_names dumped;
	u64 nr_unknown;
	struct cpu_task cpus[MAX_CPUS];
};

void task_keys_init(struct task_keys *keys, const struct layout *layout,
		    const char *ctf_name);
void tasks_follow(struct followed_tasks *tasks, u32 cpu,
		  const struct layout *layout, const struct task_keys *keys,
		  struct buf *record);
void tasks_forget(struct followed_tasks *tasks, u32 cpu);

#endif /* RINGTAP_FORMAT_BABELTRACE_TASKS_H */
