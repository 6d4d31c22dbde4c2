/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef RINGTAP_UTIL_GRACE_PERIOD_H
#define RINGTAP_UTIL_GRACE_PERIOD_H

#include <linux/membarrier.h>
#include <sys/syscall.h>
#include <unistd.h>

#define USUAL_GRACE_PERIOD_US 30000

/*
 * Waits until each CPU has left the code that it runs with preemption off. A kernel
 * with nohz_full refuses the call.
 */
static inline void wait_for_grace_period(void)
{
	if (syscall(SYS_membarrier, MEMBARRIER_CMD_GLOBAL, 0, 0))
		usleep(USUAL_GRACE_PERIOD_US);
}

#endif /* RINGTAP_UTIL_GRACE_PERIOD_H */
