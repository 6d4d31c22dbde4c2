// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include "ftrace/marks.h"
#include "ftrace/mount.h"
#include "util/io.h"

/* The kernel ignores both of these mode bits on a tracefs directory. */
#define OWN_BIT S_ISVTX
#define KEPT_BIT S_ISUID

/*
 * Locks the directory @path with flock(@operation). Returns the file descriptor
 * that holds the lock.
 */
int mark_lock_dir(const char *path, int operation)
{
	int fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC), err;

	if (fd < 0)
		return -errno;
	do
		err = flock(fd, operation) ? -errno : 0;
	while (err == -EINTR);
	if (err)
		close(fd);
	return err ?: fd;
}

/*
 * Hold this lock to create an instance or a probe, or to decide whether one is
 * a leftover. Otherwise a new one that is not locked yet could be mistaken for
 * a leftover. Close the returned file descriptor to unlock.
 */
int marks_lock(void)
{
	char *path __autofree = tracefs_path("instances");

	return mark_lock_dir(path, LOCK_EX);
}

enum mark mark_of(const char *path)
{
	struct stat status;

	if (stat(path, &status) || !(status.st_mode & OWN_BIT))
		return MARK_NONE;
	return status.st_mode & KEPT_BIT ? MARK_KEPT : MARK_TEMPORARY;
}

int mark_set(int fd, enum mark mark)
{
	mode_t bits = OWN_BIT | (mark == MARK_KEPT ? KEPT_BIT : 0);
	struct stat status;

	return fstat(fd, &status) || fchmod(fd, status.st_mode | bits) ?
		       -errno :
		       0;
}
