/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef RINGTAP_UTIL_GRACE_PERIOD_H
#define RINGTAP_UTIL_GRACE_PERIOD_H

#include <linux/membarrier.h>
#include <sys/syscall.h>
#include <unistd.h>

#define USUAL_GRACE_PERIOD_US 30000

/*
 * Waits for an RCU grace period, so that every CPU has left any section that it
 * was running with preemption disabled. glibc has no wrapper for membarrier().
 * A kernel with nohz_full rejects the call, and then this function sleeps for
 * the usual length of a grace period.
 */
static inline void wait_for_grace_period(void)
{
	if (syscall(SYS_membarrier, MEMBARRIER_CMD_GLOBAL, 0, 0))
		usleep(USUAL_GRACE_PERIOD_US);
}

#endif /* RINGTAP_UTIL_GRACE_PERIOD_H */
