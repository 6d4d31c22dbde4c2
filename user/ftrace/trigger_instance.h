/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Tells when certain events happen. It has an instance of its own, so the
 * kernel does the filtering, and the recording's lanes stay as they are.
 */
#ifndef RINGTAP_FTRACE_TRIGGER_INSTANCE_H
#define RINGTAP_FTRACE_TRIGGER_INSTANCE_H

#include "ftrace/setup.h"

/**
 * struct trigger_instance - all zeros is none
 * @log: removes the instance
 * @instance: has the events enabled
 * @fd: readable from the first event after trigger_instance_take() on
 * @nr_taken: the events up to then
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

#endif /* RINGTAP_FTRACE_TRIGGER_INSTANCE_H */
