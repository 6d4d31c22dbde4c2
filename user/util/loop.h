/* SPDX-License-Identifier: GPL-2.0-only */
/* Sleeps until a file is ready or a time has come, and calls whoever waits. */
#ifndef RINGTAP_UTIL_LOOP_H
#define RINGTAP_UTIL_LOOP_H

#include <poll.h>

#include "util/mem.h"

/**
 * struct waiter - its owner may change it at any time
 * @serve: returns 0 to go on; anything else ends loop_wait(). May be NULL.
 * @fd: is waited for unless it is negative
 * @events: as for poll()
 * @deadline: on the monotonic clock, or 0; cleared when it comes
 */
struct waiter {
	int (*serve)(struct waiter *waiter);
	int fd;
	short events;
	u64 deadline;
};

/* All zeros is empty. The waiters stay their owners', and must outlive its use. */
struct loop {
	VEC(struct waiter *) waiters;
};

void loop_add(struct loop *loop, struct waiter *waiter, int fd,
	      int (*serve)(struct waiter *waiter));
int loop_wait(struct loop *loop, int timeout_ms);
void loop_free(struct loop *loop);
void waiter_call_in(struct waiter *waiter, u64 ns);

#endif /* RINGTAP_UTIL_LOOP_H */
