/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef RINGTAP_WATCH_H
#define RINGTAP_WATCH_H

#include <linux/notifier.h>
#include <linux/workqueue.h>

#include "notice.h"
#include "ring.h"

/**
 * struct ringtap_watch - tells a recording of CPUs, modules and the top instance
 * @ring: retires the events of a module that goes
 * @notices: where the news goes
 * @cpuhp: entry in the CPU hotplug state
 * @coming: runs after ftrace has added a module's events
 * @going: runs before ftrace removes them
 * @going_lock: holds a module's going off while one of its events is looked at.
 *              A reference does not, if the module's init function fails.
 * @active: the recording is running, so the recorder is listening
 * @holds_modules: every module waits, both as it comes and as it goes
 * @announced: how many modules have waited; changes under @going_lock
 * @seen: value of @announced when the recorder last took its notices
 * @served: value of @seen when it last said to resume
 * @resumed: where a module waits for that
 * @top_check: looks at the top instance's tracing_on, which has no hook
 * @top_notices: how many more looks that find it off send a notice
 * @nr_read: the ring's count at the last look, or at the start
 */
struct ringtap_watch {
	struct ringtap_ring *ring;
	struct ringtap_notices *notices;
	struct hlist_node cpuhp;
	struct notifier_block coming;
	struct notifier_block going;
	struct mutex going_lock; /* Nests in the lock of the recording */
	bool active;
	bool holds_modules;
	atomic_t announced;
	int seen;
	int served;
	wait_queue_head_t resumed;
	struct delayed_work top_check;
	unsigned int top_notices;
	unsigned long nr_read;
};

int ringtap_watch_load(void);
void ringtap_watch_unload(void);

int ringtap_watch_init(struct ringtap_watch *watch, struct ringtap_ring *ring,
		       struct ringtap_notices *notices);
void ringtap_watch_destroy(struct ringtap_watch *watch);
void ringtap_watch_top(struct ringtap_watch *watch);
void ringtap_watch_set_active(struct ringtap_watch *watch, bool active);
u32 ringtap_watch_take_notices(struct ringtap_watch *watch);
void ringtap_watch_resume(struct ringtap_watch *watch);

#endif /* RINGTAP_WATCH_H */
