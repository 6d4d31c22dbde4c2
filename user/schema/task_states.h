/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Interprets the field prev_state of sched_switch. Its values differ between
 * kernels, so they are read from the event's print format.
 */
#ifndef RINGTAP_SCHEMA_TASK_STATES_H
#define RINGTAP_SCHEMA_TASK_STATES_H

#include "schema/class.h"

/**
 * struct task_states - the meaning of the bits of prev_state
 * @sleeping: a task with none of these bits is still runnable
 * @dead: a task with one of these bits never runs again
 * @letters: the letter that the kernel prints for each bit, or 0
 */
struct task_states {
	u64 sleeping;
	u64 dead;
	char letters[64];
};

u64 task_states_find_preempted(const struct event_class *class);
void task_states_parse(struct task_states *states,
		       const struct event_class *class);
char task_states_letter(const struct task_states *states, u64 state);

#endif /* RINGTAP_SCHEMA_TASK_STATES_H */
