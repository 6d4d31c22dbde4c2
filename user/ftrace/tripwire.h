/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Tells when certain events happen. It has an instance of its own, so the
 * kernel does the filtering, and the recording's lanes stay as they are.
 */
#ifndef RINGTAP_FTRACE_TRIPWIRE_H
#define RINGTAP_FTRACE_TRIPWIRE_H

#include "ftrace/setup.h"

/**
 * struct tripwire - all zeros is none
 * @log: removes the instance
 * @instance: has the events enabled
 * @fd: readable from the first event after tripwire_take() on
 * @nr_taken: the events up to then
 */
struct tripwire {
	struct undo_log log;
	struct instance instance;
	int fd;
	u64 nr_taken;
};

int tripwire_open(struct tripwire *wire, const struct ftrace *ftrace,
		  const struct event_requests *requests);
u64 tripwire_peek(const struct tripwire *wire);
u64 tripwire_take(struct tripwire *wire);
void tripwire_close(struct tripwire *wire);

#endif /* RINGTAP_FTRACE_TRIPWIRE_H */
