// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/run_dir.h"

/*
 * Locks RUN_DIR. Hold this lock to add or remove an entry, or to check whether
 * an entry is stale. Returns a descriptor for the directory, or a negative
 * errno. Close the descriptor to unlock.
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
