/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef RINGTAP_TOOLS_SLEEP_H
#define RINGTAP_TOOLS_SLEEP_H

#include <sys/resource.h>
#include <unistd.h>

static inline long times_slept(void)
{
	struct rusage usage;

	getrusage(RUSAGE_THREAD, &usage);
	return usage.ru_nvcsw;
}

/*
 * Sleeps until the thread has really blocked once. If the CPU is delayed, the
 * timer can expire before the thread blocks, so one usleep() is not enough.
 */
static inline void sleep_once(void)
{
	long before = times_slept();

	while (times_slept() == before)
		usleep(10000);
}

#endif /* RINGTAP_TOOLS_SLEEP_H */
