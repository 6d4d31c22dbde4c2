/* SPDX-License-Identifier: GPL-2.0-only */
/* Reads the disks from /proc, and the tasks too if the module is not in use. */
#ifndef RINGTAP_CAPTURE_PROC_H
#define RINGTAP_CAPTURE_PROC_H

#include "model/state.h"

void proc_list_tasks(struct task_list *tasks);
void proc_add_disks(struct buf *state);

#endif /* RINGTAP_CAPTURE_PROC_H */
