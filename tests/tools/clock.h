/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef RINGTAP_TOOLS_CLOCK_H
#define RINGTAP_TOOLS_CLOCK_H

#include <time.h>

static inline long long now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000000LL + now.tv_nsec;
}

#endif /* RINGTAP_TOOLS_CLOCK_H */
