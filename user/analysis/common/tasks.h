/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Follows the threads of a trace through forks, renames, switches and exits. A
 * thread id that is used again gets a new &struct task.
 */
#ifndef RINGTAP_ANALYSIS_COMMON_TASKS_H
#define RINGTAP_ANALYSIS_COMMON_TASKS_H

#include "analysis/common/scan.h"
#include "schema/task_states.h"
#include "util/map.h"

#define SWITCH_EVENT "sched:sched_switch"
/* The options of `ringtap record` for a question that needs no switches. */
#define RECORD_TASKS "-e task -e 'sched_process_ex*'"

#define NR_RECENT_TASKS 1024
#define NR_EXITED_TASKS 1024

enum task_state {
	TASK_UNSEEN,
	TASK_RUNNING,
	TASK_PREEMPTED,
	TASK_BLOCKED,
	TASK_DEAD,
};

/**
 * struct task - one thread; each CPU's idle task is a thread of its own
 * @key: @tid, or a negative number for an idle task
 * @tid: the thread id
 * @tgid: the id of its process, or @tid if that is unknown
 * @state: what its last switch did to it
 * @switched_at: the time of that switch, or 0
 * @cpu: the CPU of that switch
 * @is_new: it was created during the trace, and has not run yet
 * @is_of_command: it is the command of -F, or a descendant
 * @is_32_bit: it runs a 32-bit program on a 64-bit kernel. A question may set
 *             this, and children inherit it.
 * @is_chosen: --task and -F select it, under its current name
 * @comm: its current name
 */
struct task {
	s32 key;
	s32 tid;
	s32 tgid;
	enum task_state state;
	u64 switched_at;
	u32 cpu;
	bool is_new;
	bool is_of_command;
	bool is_32_bit;
	bool is_chosen;
	char comm[RINGTAP_COMM_SIZE + 1];
};

/**
 * struct task_switch - a sched_switch
 * @cpu: where it happened
 * @prev: the task that leaves the CPU; its state is not updated yet
 * @next: the task that gets the CPU; likewise
 * @prev_state: the state that @prev gets
 * @state_bits: the kernel's value for that state
 */
struct task_switch {
	u32 cpu;
	struct task *prev;
	struct task *next;
	enum task_state prev_state;
	u64 state_bits;
};

/**
 * struct task_ops - what a question does with tasks; the functions are optional
 * @size: the size of the question's structure, which begins with a &struct task
 * @switched: is called for each switch
 * @renamed: the task has a new name
 * @ended: the task has exited, or the traces have ended; it is freed afterwards
 */
struct task_ops {
	size_t size;
	void (*switched)(void *context, const struct task_switch *change);
	void (*renamed)(void *context, struct task *task);
	void (*ended)(void *context, struct task *task);
};

/* The two fields of an event that give a thread's id and its name. */
struct task_keys {
	struct field_key tid;
	struct field_key comm;
};

/**
 * struct tasks - the threads that exist at &scan.now
 * @scan: the pass over the traces
 * @ops: the question's functions
 * @context: their first argument
 * @by_key: all tasks
 * @recent: a cache in front of @by_key
 * @running: the task on each CPU, or NULL if it is unknown
 * @has_switches: for each CPU, whether the current trace has had a switch on it
 * @has_command_begun: the command of -F has been executed
 * @exited: a ring with the keys of the last tasks in tasks_note_exit()
 * @nr_exits: the number of all such tasks
 * @states: the meaning of prev_state in the current trace
 * @keys: the fields that are read
 */
struct tasks {
	struct scan *scan;
	const struct task_ops *ops;
	void *context;
	struct map by_key;
	struct task *recent[NR_RECENT_TASKS];
	struct task *running[MAX_CPUS];
	bool has_switches[MAX_CPUS];
	bool has_command_begun;
	s32 exited[NR_EXITED_TASKS];
	u64 nr_exits;
	struct task_states states;
	struct {
		struct task_keys prev, next, created, renamed;
		struct field_key prev_state, clone_flags, forked, pid, old_pid;
	} keys;
};

void tasks_start(struct tasks *tasks, struct scan *scan,
		 const struct task_ops *ops, void *context);
struct task_keys tasks_make_keys(struct scan *scan, const char *events,
				 const char *tid, const char *comm);
struct task *tasks_current(struct tasks *tasks, const struct event *event);
struct task *tasks_named_in(struct tasks *tasks, const struct event *event,
			    struct task_keys keys);
void tasks_note_exit(struct tasks *tasks, struct task *task);
void tasks_end(struct tasks *tasks, struct task *task);
void tasks_finish(struct tasks *tasks);

static inline bool tasks_is_running(const struct tasks *tasks,
				    const struct task *task)
{
	return tasks->running[task->cpu] == task;
}

#endif /* RINGTAP_ANALYSIS_COMMON_TASKS_H */
