/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef RINGTAP_INSTANCE_H
#define RINGTAP_INSTANCE_H

#include <linux/trace_events.h>

#include "uapi/ringtap.h"

/**
 * struct ringtap_instance - a pinned ftrace instance
 * @name: name of the instance; empty for the top instance
 * @exit_file: the instance's sched_process_exit event. The reference on this
 *             file keeps the instance from being removed.
 */
struct ringtap_instance {
	char name[RINGTAP_NAME_SIZE];
	struct trace_event_file *exit_file;
};

int ringtap_instance_get(struct ringtap_instance *instance, const char *name);
void ringtap_instance_put(struct ringtap_instance *instance);
struct trace_event_file *
ringtap_instance_get_event(const struct ringtap_instance *instance,
			   const char *system, const char *name);
struct trace_buffer *
ringtap_instance_buffer(const struct ringtap_instance *instance);

#endif /* RINGTAP_INSTANCE_H */
