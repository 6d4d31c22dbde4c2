// SPDX-License-Identifier: GPL-2.0-only
#include <sys/resource.h>

#include "util/file_limit.h"

/* Raises the soft limit on open files, as each CPU needs several files. */
void raise_file_limit(void)
{
	struct rlimit limit;

	if (getrlimit(RLIMIT_NOFILE, &limit))
		return;
	limit.rlim_cur = limit.rlim_max;
	setrlimit(RLIMIT_NOFILE, &limit);
}
