/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef RINGTAP_TASKS_H
#define RINGTAP_TASKS_H

#include <linux/spinlock.h>

#include "instance.h"
#include "notification.h"

#define MAX_EXITS 8192

/**
 * struct ringtap_exits - the tasks that exit during a recording
 * @tracepoint: sched_process_exit
 * @notifications: gets RINGTAP_NOTICE_EXITED when @tasks is filling up
 * @lock: protects @count and @tasks
 * @count: number of used entries in @tasks
 * @tasks: the exited tasks; used as a stack, since their order does not matter
 */
struct ringtap_exits {
	struct tracepoint *tracepoint;
	struct ringtap_notifications *notifications;
	raw_spinlock_t lock;
	u32 count;
	struct ringtap_task *tasks;
};

int ringtap_exits_init(struct ringtap_exits *exits,
		       const struct ringtap_instance *instance,
		       struct ringtap_notifications *notifications);
void ringtap_exits_unregister(struct ringtap_exits *exits);
void ringtap_exits_destroy(struct ringtap_exits *exits);
u32 ringtap_exits_take(struct ringtap_exits *exits, struct ringtap_task *tasks,
		       u32 room);
u32 ringtap_list_live_tasks(struct ringtap_task *tasks, u32 room);

#endif /* RINGTAP_TASKS_H */
