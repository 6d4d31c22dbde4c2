/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef RINGTAP_RECORDING_H
#define RINGTAP_RECORDING_H

#include <linux/kref.h>

#include "cgroup_watch.h"
#include "direct/lane.h"
#include "marker.h"
#include "monitor.h"
#include "permission.h"
#include "tasks.h"

/**
 * struct ringtap_recording - the state of one open file of /dev/ringtap
 * @ref: one reference for that file, and one for each open stream file
 * @lock: serialises the ioctls on /dev/ringtap
 * @is_set_up: @instance and all members after it are initialised
 * @running: the recording has been started and not yet stopped
 * @has_direct_events: the direct lane has accepted an event
 * @permission: what the caller may do
 * @notifications: pending notifications for the recorder
 * @instance: the ftrace instance that the recording uses
 * @ring: the ring lane
 * @direct: the direct lane
 * @cgroup: the cgroup that the recording is limited to, and the ring lane's means
 *          to follow cgroups
 * @exits: the tasks that have exited during the recording
 * @markers: the hook that copies writes to trace_marker
 * @monitor: the CPU hotplug callback, the module notifiers and the polling work
 */
struct ringtap_recording {
	struct kref ref;
	struct mutex lock; /* The outermost lock */
	bool is_set_up;
	bool running;
	bool has_direct_events;
	struct ringtap_permission permission;
	struct ringtap_notifications notifications;
	struct ringtap_instance instance;
	struct ringtap_ring ring;
	struct ringtap_direct direct;
	struct ringtap_cgroup_watch cgroup;
	struct ringtap_exits exits;
	struct ringtap_markers markers;
	struct ringtap_monitor monitor;
};

struct ringtap_recording *ringtap_recording_create(void);
void ringtap_recording_put(struct ringtap_recording *rec);
int ringtap_recording_set_up(struct ringtap_recording *rec,
			     const struct ringtap_setup *setup,
			     const struct cpumask *cpus);
struct ringtap_lane *ringtap_recording_lane(struct ringtap_recording *rec,
					    u32 id);
int ringtap_recording_set_cgroup(struct ringtap_recording *rec,
				 const struct ringtap_cgroup *request);
int ringtap_recording_log_cgroups(struct ringtap_recording *rec);
int ringtap_recording_change_event(struct ringtap_recording *rec,
				   const struct ringtap_change *change);
int ringtap_recording_start(struct ringtap_recording *rec);
int ringtap_recording_stop(struct ringtap_recording *rec);
void ringtap_recording_close(struct ringtap_recording *rec);

#endif /* RINGTAP_RECORDING_H */
