// SPDX-License-Identifier: GPL-2.0-only
#include <limits.h>
#include <time.h>

#include "util/loop.h"
#include "util/units.h"

/* Initializes @waiter, so that the loop calls @serve when @fd is readable. */
void loop_add(struct loop *loop, struct waiter *waiter, int fd,
	      int (*serve)(struct waiter *waiter))
{
	*waiter = (struct waiter){ serve, fd, POLLIN };
	loop = loop->parent ?: loop;
	vec_push(&loop->waiters, waiter);
}

void waiter_set_timeout(struct waiter *waiter, u64 ns)
{
	waiter->deadline = clock_ns(CLOCK_MONOTONIC) + ns;
}

static int shorten_timeout(int timeout_ms, u64 deadline, u64 now)
{
	u64 left = round_up(max_u64(deadline, now) - now, NS_PER_MS) /
		   NS_PER_MS;

	if (!deadline)
		return timeout_ms;
	return (int)min_u64(left, timeout_ms < 0 ? INT_MAX : timeout_ms);
}

/*
 * Polls once, and calls each waiter that is ready. A negative @timeout_ms means
 * no timeout. Stops at the first callback that returns non-zero, and returns
 * that value; otherwise returns 0.
 */
int loop_wait(struct loop *loop, int timeout_ms)
{
	/* A callback may add waiters, which have no entry in @fds. */
	size_t count = loop->waiters.count, i;
	struct pollfd *fds __autofree = xzalloc(count * sizeof(*fds));
	u64 now = clock_ns(CLOCK_MONOTONIC);
	int ret = 0;

	for (i = 0; i < count; i++) {
		const struct waiter *waiter = loop->waiters.items[i];

		fds[i] = (struct pollfd){ waiter->fd, waiter->events };
		timeout_ms = shorten_timeout(timeout_ms, waiter->deadline, now);
	}
	poll(fds, count, timeout_ms);

	now = clock_ns(CLOCK_MONOTONIC);
	for (i = 0; i < count && !ret; i++) {
		struct waiter *waiter = loop->waiters.items[i];
		bool is_due = waiter->deadline && waiter->deadline <= now;

		if (is_due)
			waiter->deadline = 0;
		if (waiter->serve &&
		    (is_due || (fds[i].revents && fds[i].fd == waiter->fd)))
			ret = waiter->serve(waiter);
	}
	return ret;
}

void loop_free(struct loop *loop)
{
	free(loop->waiters.items);
	*loop = (struct loop){};
}
