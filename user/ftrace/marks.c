// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include "ftrace/marks.h"
#include "ftrace/tracefs.h"
#include "util/io.h"

/* Neither bit has an effect on a directory of tracefs. */
#define OWN_BIT S_ISVTX
#define KEPT_BIT S_ISUID

/* Returns a file that holds the lock. @operation is that of flock(). */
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
 * Whoever makes or judges an instance or a probe holds this lock, so a new one is
 * never taken for one that was left. Closing the returned file unlocks it.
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
