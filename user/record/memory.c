// SPDX-License-Identifier: GPL-2.0-only
/* Finds out how much memory is available. */
#include <fcntl.h>

#include "record/cgroup.h"
#include "record/memory.h"
#include "util/cpus.h"
#include "util/io.h"
#include "util/log.h"
#include "util/units.h"

#define MAX_PERCENT 80

/* Returns the number after @label in a file, or @otherwise if there is none. */
static u64 read_number(const char *folder, const char *file, const char *label,
		       u64 otherwise)
{
	char *path __autofree = xasprintf("%s/%s", folder, file);
	struct buf text __autobuf = {};
	const char *found;
	char *end;
	u64 number;

	read_file_at(AT_FDCWD, path, &text);
	found = strstr(buf_text(&text), label);
	if (!found)
		return otherwise;
	number = strtoull(found + strlen(label), &end, 10);
	return end > found + strlen(label) ? number : otherwise;
}

static u64 free_in_machine(void)
{
	return read_number("/proc", "meminfo", "\nMemAvailable:", ~0ull / KIB) *
	       KIB;
}

/* The page cache counts as free: the kernel reclaims it before an OOM kill. */
static u64 free_in_cgroup(const char *folder)
{
	u64 limit = read_number(folder, "memory.max", "", ~0ull);
	u64 used, cache;

	if (limit == ~0ull)
		return limit;
	used = read_number(folder, "memory.current", "", 0);
	cache = read_number(folder, "memory.stat", "\nactive_file ", 0) +
		read_number(folder, "memory.stat", "\ninactive_file ", 0);
	used -= min_u64(used, cache);
	return limit - min_u64(limit, used);
}

/* Returns how much more memory @pid can use, given its cgroup v2 limits. */
u64 memory_free_for(pid_t pid)
{
	char *path __autofree = xasprintf("/proc/%d/cgroup", pid);
	struct buf groups __autobuf = {};
	char *folder __autofree = NULL;
	u64 least = free_in_machine();
	const char *group;

	read_file_at(AT_FDCWD, path, &groups);
	group = strstr(buf_text(&groups), "0::/");
	if (!group)
		return least;
	group += strlen("0::");
	folder = xasprintf(CGROUP_ROOT "%.*s", (int)strcspn(group, "\n"),
			   group);
	for (; starts_with(folder, CGROUP_ROOT); *strrchr(folder, '/') = '\0')
		least = min_u64(least, free_in_cgroup(folder));
	return least;
}

/*
 * Fails if the kernel's buffers would use too much memory. ftrace checks only
 * one CPU's ring at a time, so it can leave nothing for the rest of the
 * machine.
 *
 * Offline CPUs count too, because they get buffers when they come online.
 * Cgroup limits do not apply, because no cgroup is charged for the buffers.
 */
int memory_check(u64 bytes_per_cpu)
{
	struct cpus present;
	u64 limit;

	if (cpus_read(&present, "present"))
		return -1;
	limit = free_in_machine() / 100 * MAX_PERCENT / cpus_count(&present);
	if (bytes_per_cpu <= limit)
		return 0;
	return fail(
		"there is not enough memory for %s of buffers on each CPU, only for %s; lower -b",
		format_size(bytes_per_cpu).text, format_size(limit).text);
}
