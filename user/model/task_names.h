/* SPDX-License-Identifier: GPL-2.0-only */
/* A hash table from thread ids to thread names. */
#ifndef RINGTAP_MODEL_TASK_NAMES_H
#define RINGTAP_MODEL_TASK_NAMES_H

#include "util/buf.h"

/**
 * struct task_names - the last known name of each thread
 * @slots: a hash table, in which tid 0 marks a free slot
 * @nr_slots: the size of @slots, which is 0 or a power of two
 * @count: the number of slots in use
 *
 * A zeroed structure is an empty table.
 */
struct task_names {
	struct ringtap_task *slots;
	size_t nr_slots;
	size_t count;
};

void task_names_set(struct task_names *names, s32 tid, const char *comm);
const char *task_names_find(const struct task_names *names, s32 tid);
void task_names_add_all(struct task_names *names,
			const struct task_names *more);
void task_names_parse(struct task_names *names, const char *cmdlines);
void task_names_print(const struct task_names *names, struct buf *cmdlines);
void task_names_free(struct task_names *names);

#endif /* RINGTAP_MODEL_TASK_NAMES_H */
