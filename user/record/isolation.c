// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <sched.h>

#include "record/isolation.h"
#include "util/io.h"

/* Those of isolcpus= and nohz_full=. A kernel may have neither file. */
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

/* Later threads inherit this. Whoever confines ringtap to such CPUs is obeyed. */
void isolation_avoid(const struct cpus *isolated)
{
	struct cpus allowed = {};
	size_t i;

	if (!cpus_count(isolated) ||
	    sched_getaffinity(0, sizeof(allowed), (cpu_set_t *)&allowed))
		return;
	for (i = 0; i < ARRAY_SIZE(allowed.words); i++)
		allowed.words[i] &= ~isolated->words[i];
	if (cpus_count(&allowed))
		sched_setaffinity(0, sizeof(allowed), (cpu_set_t *)&allowed);
}
