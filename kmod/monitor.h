/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef RINGTAP_MONITOR_H
#define RINGTAP_MONITOR_H

#include <linux/notifier.h>
#include <linux/workqueue.h>

#include "notification.h"
#include "ring.h"

/**
 * struct ringtap_monitor - tells a recording of CPUs, modules and the top instance
 * @ring: retires the events of a module that goes
 * @notifications: where the news goes
 * @cpuhp: entry in the CPU hotplug state
 * @coming_nb: runs after ftrace has added a module's events
 * @going_nb: runs before ftrace removes them
 * @module_lock: holds a module's going off while one of its events is looked at.
 *              A reference does not, if the module's init function fails.
 * @active: the recording is running, so the recorder is listening
 * @holds_modules: every module waits, both as it comes and as it goes
 * @module_seq: how many modules have waited; changes under @module_lock
 * @seen_seq: value of @module_seq when the recorder last took its notifications
 * @resumed_seq: value of @seen_seq when it last said to resume
 * @resume_wait: where a module waits for that
 * @poll_work: looks at the top instance's tracing_on, which has no hook
 * @top_off_left: how many more looks that find it off send a bits
 * @nr_read: the ring's count at the last look, or at the start
 */
struct ringtap_monitor {
	struct ringtap_ring *ring;
	struct ringtap_notifications *notifications;
	struct hlist_node cpuhp;
	struct notifier_block coming_nb;
	struct notifier_block going_nb;
	struct mutex module_lock; /* Nests in the lock of the recording */
	bool active;
	bool holds_modules;
	atomic_t module_seq;
	int seen_seq;
	int resumed_seq;
	wait_queue_head_t resume_wait;
	struct delayed_work poll_work;
	unsigned int top_off_left;
	unsigned long nr_read;
};

int ringtap_monitor_register_cpuhp(void);
void ringtap_monitor_unregister_cpuhp(void);

int ringtap_monitor_init(struct ringtap_monitor *monitor,
			 struct ringtap_ring *ring,
			 struct ringtap_notifications *notifications);
void ringtap_monitor_destroy(struct ringtap_monitor *monitor);
void ringtap_monitor_start_polling(struct ringtap_monitor *monitor);
void ringtap_monitor_set_active(struct ringtap_monitor *monitor, bool active);
u32 ringtap_monitor_take_notifications(struct ringtap_monitor *monitor);
void ringtap_monitor_resume(struct ringtap_monitor *monitor);

#endif /* RINGTAP_MONITOR_H */
