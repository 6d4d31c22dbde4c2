/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef RINGTAP_MARKER_H
#define RINGTAP_MARKER_H

#include <linux/types.h>
#include <linux/trace.h>

#include "cgroup_watch.h"
#include "instance.h"

/**
 * struct ringtap_marker_write - identifies one write() to trace_marker
 * @start_time: start time of the task, needed because thread ids are reused
 * @tid: thread id of the task
 * @number: how many writes the task had completed before this one
 */
struct ringtap_marker_write {
	u64 start_time;
	pid_t tid;
	u64 number;
};

/**
 * struct ringtap_markers - copies markers into a recording's instance
 * @export: the hook that is registered with ftrace
 * @instance: receives the copies; NULL if the hook is not registered
 * @watch: the markers of tasks outside its cgroup are not copied
 * @last: the last write() that each CPU has seen, to detect duplicates
 */
struct ringtap_markers {
	struct trace_export export;
	const struct ringtap_instance *instance;
	const struct ringtap_cgroup_watch *watch;
	struct ringtap_marker_write __percpu *last;
};

int ringtap_markers_register(struct ringtap_markers *markers,
			     const struct ringtap_instance *instance,
			     const struct ringtap_cgroup_watch *watch);
void ringtap_markers_unregister(struct ringtap_markers *markers);
void ringtap_markers_destroy(struct ringtap_markers *markers);

#endif /* RINGTAP_MARKER_H */
