/* SPDX-License-Identifier: GPL-2.0-only */
/* What /proc says of tasks, for want of the module, and of disks. */
#ifndef RINGTAP_CAPTURE_PROC_H
#define RINGTAP_CAPTURE_PROC_H

#include "model/state.h"

void proc_list_tasks(struct task_list *tasks);
void proc_add_disks(struct buf *state);

#endif /* RINGTAP_CAPTURE_PROC_H */
