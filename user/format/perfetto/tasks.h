/* SPDX-License-Identifier: GPL-2.0-only */
/* Tells Perfetto the name and the process of each thread that has events. */
#ifndef RINGTAP_FORMAT_PERFETTO_TASKS_H
#define RINGTAP_FORMAT_PERFETTO_TASKS_H

#include "format/perfetto/machine.h"

/**
 * struct open_call - a system call whose slice has begun
 * @class: the class of its entry, or NULL if the thread is in no call
 * @instance: the instance of its entry
 * @cpu: the CPU of its entry
 * @time: the time of its entry
 * @number: the number of the call
 * @has_marker: a marker has begun its slice
 */
struct open_call {
	const struct event_class *class;
	u32 instance;
	struct machine_cpu *cpu;
	u64 time;
	s64 number;
	bool has_marker;
};

/**
 * struct task - one thread
 * @tid: its id
 * @tgid: the id of its process, or 0 if the state dump does not have it
 * @ppid: the parent of that process
 * @is_announced: Perfetto has been told about it
 * @name: its name in the state dump, and later the one that Perfetto has
 * @call: belongs to calls.c
 */
struct task {
	s32 tid;
	s32 tgid;
	s32 ppid;
	bool is_announced;
	char name[RINGTAP_COMM_SIZE];
	struct open_call call;
};

void tasks_read_state(struct perfetto_machine *machine);
struct task *tasks_find(const struct place *place, s32 tid);
void tasks_set_name(const struct place *place, struct task *task,
		    const char *name, size_t size);
void tasks_restart(const struct place *place, s32 tid);

/* Returns the thread that raised the event. */
static inline struct task *tasks_current(const struct place *place)
{
	struct task **last = &place->cpu->task;
	s32 tid = event_tid(place->event);

	if (!*last || (*last)->tid != tid)
		*last = tasks_find(place, tid);
	return *last;
}

#endif /* RINGTAP_FORMAT_PERFETTO_TASKS_H */
