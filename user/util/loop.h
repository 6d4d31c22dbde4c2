/* SPDX-License-Identifier: GPL-2.0-only */
/* An event loop that runs callbacks for file descriptors and deadlines. */
#ifndef RINGTAP_UTIL_LOOP_H
#define RINGTAP_UTIL_LOOP_H

#include <poll.h>

#include "util/mem.h"

/**
 * struct waiter - a file descriptor and a deadline that the loop waits for
 * @serve: the callback, or NULL. A non-zero result ends loop_wait().
 * @fd: the descriptor to poll, or a negative number for none
 * @events: the events to poll for
 * @deadline: CLOCK_MONOTONIC time in ns at which to call @serve, or 0 for none.
 *            The loop clears it when it expires.
 *
 * The owner may change any member at any time.
 */
struct waiter {
	int (*serve)(struct waiter *waiter);
	int fd;
	short events;
	u64 deadline;
};

/*
 * A zeroed struct is an empty loop. The loop does not own its waiters, which
 * must remain valid until the last call of loop_wait(). If @parent is set, that
 * loop gets the waiters that are added to this one.
 */
struct loop {
	struct loop *parent;
	VEC(struct waiter *) waiters;
};

void loop_add(struct loop *loop, struct waiter *waiter, int fd,
	      int (*serve)(struct waiter *waiter));
int loop_wait(struct loop *loop, int timeout_ms);
void loop_free(struct loop *loop);
void waiter_set_timeout(struct waiter *waiter, u64 ns);

#endif /* RINGTAP_UTIL_LOOP_H */
