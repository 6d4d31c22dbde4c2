// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <sys/vfs.h>

#include "record/cgroup.h"
#include "util/io.h"
#include "util/log.h"

/* A line of /proc/PID/cgroup starts with this for the v2 hierarchy. */
#define PROC_PREFIX "0::"

/* Returns the type of the file system that has the directory @path, or 0. */
static unsigned long file_system_of(const char *path)
{
	int fd __autoclose = open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);
	struct statfs system;

	return fd < 0 || fstatfs(fd, &system) ? 0 : system.f_type;
}

/* A user who knows only a process of the container is likely to give that. */
static int report_missing(const char *name)
{
	char *path __autofree = xasprintf("/proc/%s/cgroup", name);
	struct buf text __autobuf = {};
	const char *line;

	buf_puts(&text, "\n");
	if (!name[strspn(name, "0123456789")]) {
		int fd __autoclose = open(path, O_RDONLY | O_CLOEXEC);

		read_to_end(fd, &text);
	}
	line = strstr(text.data, "\n" PROC_PREFIX);
	if (line) {
		line += strlen("\n" PROC_PREFIX);
		return fail("--cgroup takes a path; that of process %s is %.*s",
			    name, (int)strcspn(line, "\n"), line);
	}
	return fail(
		"there is no cgroup '%s' of version 2; give its directory, or its path as in /proc/PID/cgroup",
		name);
}

/*
 * @name is a directory, or a path inside the hierarchy as /proc/PID/cgroup and
 * systemctl show it. Returns a descriptor, or -1 after a message.
 */
int cgroup_open(const char *name)
{
	/* The last is for systems that have both versions of cgroups. */
	static const char *const roots[] = { "", CGROUP_ROOT "/",
					     CGROUP_ROOT "/unified/" };
	const char *inside = starts_with(name, PROC_PREFIX) ?
				     name + strlen(PROC_PREFIX) :
				     name;
	size_t i;

	if (file_system_of(name) == CGROUP_SUPER_MAGIC)
		return fail(
			"%s is a cgroup of version 1, and --cgroup needs version 2",
			name);
	for (i = 0; i < ARRAY_SIZE(roots); i++) {
		char *path __autofree = xasprintf("%s%s", roots[i], inside);
		int fd;

		if (file_system_of(path) != CGROUP2_SUPER_MAGIC)
			continue;
		fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
		return fd < 0 ? fail_with(errno, "cannot open %s", path) : fd;
	}
	return report_missing(name);
}

/* A service that restarts gets a new cgroup of the same name. */
void cgroup_warn_if_removed(int fd, const char *name)
{
	if (fd >= 0 && faccessat(fd, "cgroup.procs", F_OK, 0))
		warning("the cgroup %s was removed; to follow one that is made again, give its parent to --cgroup",
			name);
}
