// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <tracefs.h>

#include "ftrace/mount.h"
#include "util/io.h"
#include "util/log.h"

/* Returns NULL if tracefs is not mounted. This function never mounts it. */
const char *tracefs_mount_point(void)
{
	/*
	 * Keep the path, because libtracefs allocates a new copy at each call.
	 */
	static const char *path;

	return path || tracefs_tracing_dir_is_mounted(false, &path) > 0 ? path :
									  NULL;
}

/*
 * Call this before any other access to tracefs. It mounts tracefs if necessary,
 * as trace-cmd does. If tracefs cannot be used, it logs why and returns -1.
 */
int tracefs_check_access(void)
{
	const char *top;
	char *path __autofree = NULL;
	int fd __autoclose = -1;

	tracefs_set_loglevel(TEP_LOG_NONE);
	top = tracefs_tracing_dir();
	if (top) {
		path = tracefs_path("available_events");
		fd = open(path, O_RDONLY | O_CLOEXEC);
	}
	if (fd >= 0)
		return 0;
	if (!top)
		return fail(
			"tracefs is not mounted, and %s",
			geteuid() ?
				"only root can mount it: run this with sudo" :
				"cannot be; `ringtap doctor` says why");
	if (errno == EACCES && geteuid())
		return fail(
			"this user cannot read %s; run this with sudo, or see `ringtap doctor` for how to trace without root",
			path);
	if (errno == EPERM)
		return fail(
			"the kernel refuses tracing, as it does in lockdown; `ringtap doctor` says more");
	return fail_with(errno, "cannot read %s", path);
}

/* Returns the full path of a file in tracefs. The caller frees the result. */
char *tracefs_path(const char *format, ...)
{
	char *file __autofree = NULL;
	va_list args;

	va_start(args, format);
	file = xvasprintf(format, args);
	va_end(args);
	return xasprintf("%s/%s", tracefs_tracing_dir(), file);
}
