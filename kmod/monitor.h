/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef RINGTAP_MONITOR_H
#define RINGTAP_MONITOR_H

#include <linux/notifier.h>
#include <linux/workqueue.h>

#include "direct/lane.h"
#include "notification.h"
#include "ring.h"

/**
 * struct ringtap_monitor - reports CPU, module and ftrace changes to a recorder
 * @ring: the ring lane, from which an unloaded module's events are removed
 * @direct: the direct lane, likewise
 * @notifications: where the changes are posted
 * @cpuhp: entry in the CPU hotplug state
 * @coming_nb: module notifier that runs after ftrace adds a module's events
 * @going_nb: module notifier that runs before ftrace removes those events
 * @module_lock: blocks module unload while an event is being added. A module
 *               reference is not enough, because a module whose init function
 *               fails is removed in spite of its references.
 * @active: the recording is running, so the recorder answers notifications
 * @may_delay_modules: a module may wait for the recorder; set before the init
 * @holds_modules: every module must wait for the recorder, on load and on
 *                 unload; set by RINGTAP_IOC_HOLD_MODULES
 * @module_seq: incremented under @module_lock each time a module starts to wait
 * @seen_seq: value of @module_seq when the recorder last took its notifications
 * @resumed_seq: value of @seen_seq at the last RINGTAP_IOC_RESUME. Modules up
 *               to this number may continue.
 * @resume_wait: where modules wait for @resumed_seq
 * @poll_work: polls the top instance's tracing_on and the ring's read counter
 * @top_off_left: how many more polls send a notification if tracing is off
 * @nr_read: the ring's read counter at the last poll, start or stop
 */
struct ringtap_monitor {
	struct ringtap_ring *ring;
	struct ringtap_direct *direct;
	struct ringtap_notifications *notifications;
	struct hlist_node cpuhp;
	struct notifier_block coming_nb;
	struct notifier_block going_nb;
	struct mutex module_lock; /* Nests inside the recording's lock */
	bool active;
	bool may_delay_modules;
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
			 struct ringtap_direct *direct,
			 struct ringtap_notifications *notifications);
void ringtap_monitor_destroy(struct ringtap_monitor *monitor);
void ringtap_monitor_start_polling(struct ringtap_monitor *monitor);
void ringtap_monitor_set_active(struct ringtap_monitor *monitor, bool active);
u32 ringtap_monitor_take_notifications(struct ringtap_monitor *monitor);
void ringtap_monitor_resume(struct ringtap_monitor *monitor);

#endif /* RINGTAP_MONITOR_H */
