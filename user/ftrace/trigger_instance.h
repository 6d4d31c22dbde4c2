/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Detects the events of --snapshot-on. They are enabled in a separate instance,
 * so the kernel does the filtering, and the recording's events keep their
 * lanes.
 */
#ifndef RINGTAP_FTRACE_TRIGGER_INSTANCE_H
#define RINGTAP_FTRACE_TRIGGER_INSTANCE_H

#include "ftrace/select.h"
#include "ftrace/setup.h"

/**
 * struct trigger_instance - the instance for --snapshot-on; zeroed if unused
 * @log: removes @instance
 * @instance: the instance in which the events are enabled
 * @fd: polls readable once an event arrives after trigger_instance_take()
 * @nr_taken: the total that trigger_instance_take() has returned
 */
struct trigger_instance {
	struct undo_log log;
	struct instance instance;
	int fd;
	u64 nr_taken;
};

int trigger_instance_open(struct trigger_instance *trigger,
			  const struct ftrace *ftrace,
			  const struct event_requests *requests);
u64 trigger_instance_peek(const struct trigger_instance *trigger);
u64 trigger_instance_take(struct trigger_instance *trigger);
void trigger_instance_close(struct trigger_instance *trigger);

/* The instance of --snapshot-on-latency is set up with these too. */
int trigger_instance_create(struct instance *instance, struct undo_log *log,
			    u64 ring_kib);
int trigger_instance_enable(const struct instance *instance,
			    const struct selected_event *event,
			    const char *filter);

#endif /* RINGTAP_FTRACE_TRIGGER_INSTANCE_H */
