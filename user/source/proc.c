// SPDX-License-Identifier: GPL-2.0-only
/* Finds the names of the living tasks without the module. */
#include <glob.h>
#include <fcntl.h>

#include "source/proc.h"
#include "util/io.h"

void proc_collect_names(struct task_names *names)
{
	struct buf comm __autobuf = {};
	glob_t tasks = {};
	size_t i;

	glob("/proc/[0-9]*/task/[0-9]*", GLOB_NOSORT, NULL, &tasks);
	for (i = 0; i < tasks.gl_pathc; i++) {
		char *path __autofree = xasprintf("%s/comm", tasks.gl_pathv[i]);

		if (read_file_at(AT_FDCWD, path, &comm) || !comm.size)
			continue;
		buf_resize(&comm, comm.size - 1);
		task_names_set(names,
			       (s32)strtol(strrchr(tasks.gl_pathv[i], '/') + 1,
					   NULL, 10),
			       comm.data);
	}
	globfree(&tasks);
}
