// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <sched.h>

#include "record/isolation.h"
#include "util/io.h"

/* Finds the CPUs of isolcpus= and nohz_full=. Either file may be missing. */
void isolation_find(struct cpus *isolated)
{
	static const char *const files[] = {
		"/sys/devices/system/cpu/isolated",
		"/sys/devices/system/cpu/nohz_full"
	};
	struct buf list __autobuf = {};
	size_t i;

	*isolated = (struct cpus){};
	for (i = 0; i < ARRAY_SIZE(files); i++)
		if (!read_file_at(AT_FDCWD, files[i], &list))
			cpus_parse_list(isolated, list.data);
}

/*
 * Removes the isolated CPUs from the calling thread's affinity, which later
 * threads inherit. If the user has allowed only isolated CPUs, the affinity
 * stays as it is.
 */
void isolation_avoid(const struct cpus *isolated)
{
	struct cpus allowed = {};
	size_t i;

	if (!cpus_count(isolated) ||
	    sched_getaffinity(0, sizeof(allowed), allowed.set))
		return;
	for (i = 0; i < ARRAY_SIZE(allowed.words); i++)
		allowed.words[i] &= ~isolated->words[i];
	if (cpus_count(&allowed))
		sched_setaffinity(0, sizeof(allowed), allowed.set);
}
