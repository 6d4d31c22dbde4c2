// SPDX-License-Identifier: GPL-2.0-only
/*
 * ftrace only asks whether one CPU's ring fits at a time, and so may leave
 * nothing for the rest of the machine.
 */
#include <fcntl.h>

#include "record/memory.h"
#include "util/cpus.h"
#include "util/io.h"
#include "util/log.h"
#include "util/units.h"

#define AVAILABLE_LABEL "\nMemAvailable:"
#define MAX_PERCENT 80

/* A CPU that is offline counts too, as it gets its buffers when it comes. */
int memory_check(u64 bytes_per_cpu)
{
	struct buf info __autobuf = {};
	struct cpus present;
	const char *line;
	u64 available, limit;

	read_file_at(AT_FDCWD, "/proc/meminfo", &info);
	line = strstr(buf_text(&info), AVAILABLE_LABEL);
	if (cpus_read(&present, "present"))
		return -1;
	if (!line)
		return 0;

	available = strtoull(line + strlen(AVAILABLE_LABEL), NULL, 10) * KIB;
	limit = available / 100 * MAX_PERCENT / cpus_count(&present);
	if (bytes_per_cpu <= limit)
		return 0;
	return fail(
		"there is not enough memory for %s of buffers on each CPU, only for %s; lower -b",
		format_size(bytes_per_cpu).text, format_size(limit).text);
}
