/* SPDX-License-Identifier: GPL-2.0-only */
/* The arguments of --task, and the threads that they select. */
#ifndef RINGTAP_ANALYSIS_COMMON_TASK_CHOICE_H
#define RINGTAP_ANALYSIS_COMMON_TASK_CHOICE_H

#include "util/mem.h"

/**
 * struct task_pattern - one name or number
 * @text: as it was given
 * @id: the thread or process id, or -1 if @text is a name
 * @is_found: it has matched a thread
 */
struct task_pattern {
	char *text;
	s32 id;
	bool is_found;
};

/* Zeros are a choice of all threads. */
struct task_choice {
	VEC(struct task_pattern) patterns;
	bool has_names;
};

int task_choice_add(struct task_choice *choice, const char *text);
bool task_choice_match(struct task_choice *choice, const char *comm, s32 tid,
		       s32 tgid);
bool task_choice_warn_of_absent(const struct task_choice *choice);
void task_choice_free(struct task_choice *choice);

#endif /* RINGTAP_ANALYSIS_COMMON_TASK_CHOICE_H */
