/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef RINGTAP_MARKER_H
#define RINGTAP_MARKER_H

#include <linux/types.h>
#include <linux/trace.h>

#include "instance.h"

/**
 * struct ringtap_marker_write - names one system call that writes a marker
 * @start_time: of the task, as its id may be used again
 * @tid: its id
 * @number: how many writes it had made before
 */
struct ringtap_marker_write {
	u64 start_time;
	pid_t tid;
	u64 number;
};

/**
 * struct ringtap_markers - copies markers into a recording's instance
 * @export: ftrace's hook
 * @instance: where they go; NULL if not registered
 * @last: the write that each CPU has seen last
 */
struct ringtap_markers {
	struct trace_export export;
	const struct ringtap_instance *instance;
	struct ringtap_marker_write __percpu *last;
};

int ringtap_markers_register(struct ringtap_markers *markers,
			     const struct ringtap_instance *instance);
void ringtap_markers_unregister(struct ringtap_markers *markers);
void ringtap_markers_destroy(struct ringtap_markers *markers);

#endif /* RINGTAP_MARKER_H */
