/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef RINGTAP_RECORDING_H
#define RINGTAP_RECORDING_H

#include <linux/kref.h>

#include "direct/lane.h"
#include "marker.h"
#include "monitor.h"
#include "tasks.h"

/**
 * struct ringtap_recording - what an open file of /dev/ringtap owns
 * @ref: held by that file and by each stream's file
 * @lock: serialises that file's requests
 * @is_set_up: the members from @instance on are valid
 * @running: between a start and a stop
 * @notifications: news for the recorder
 * @instance: its ftrace instance
 * @ring: the ring lane
 * @direct: the direct lane
 * @exits: names of the tasks that are gone
 * @markers: the hook on trace_marker
 * @monitor: the hooks on CPUs and modules
 */
struct ringtap_recording {
	struct kref ref;
	struct mutex lock; /* Outermost */
	bool is_set_up;
	bool running;
	struct ringtap_notifications notifications;
	struct ringtap_instance instance;
	struct ringtap_ring ring;
	struct ringtap_direct direct;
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
int ringtap_recording_start(struct ringtap_recording *rec);
int ringtap_recording_stop(struct ringtap_recording *rec);
void ringtap_recording_close(struct ringtap_recording *rec);

#endif /* RINGTAP_RECORDING_H */
