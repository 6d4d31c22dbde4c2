// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/run_dir.h"

/*
 * Whoever adds, judges or removes an entry holds this lock. Returns the folder,
 * whose closing unlocks it, or a negative errno.
 */
int run_dir_lock(bool create)
{
	int fd;

	if (create && mkdir(RUN_DIR, 0700) && errno != EEXIST)
		return -errno;
	fd = open(RUN_DIR, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
	if (fd < 0)
		return -errno;
	while (flock(fd, LOCK_EX) && errno == EINTR)
		continue;
	return fd;
}
