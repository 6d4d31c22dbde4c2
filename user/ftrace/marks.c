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
 * A user other than root clears this bit, which has no use either. Such a user
 * can mark only a directory that they own, and they may own root's too.
 */
#define ROOT_BIT S_IWUSR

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

/*
 * Tells other users whose recording holds the lock on the directory @fd. Unlike
 * flock(), a lock on a range can be queried, so the user's id is its offset.
 */
void mark_set_user(int fd)
{
	fcntl(fd, F_OFD_SETLK,
	      &(struct flock){
		      .l_type = F_RDLCK, .l_start = geteuid(), .l_len = 1 });
}

/*
 * Returns whether a ringtap of another user records in the instance at @path. If
 * so, this sets *@user, unless @user is NULL.
 */
bool mark_find_other_user(const char *path, uid_t *user)
{
	int fd __autoclose = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	struct flock range = { .l_type = F_WRLCK };

	if (fcntl(fd, F_OFD_GETLK, &range) || range.l_type == F_UNLCK)
		return false;
	if (user)
		*user = range.l_start;
	return range.l_start != geteuid();
}

static bool is_foreign(const struct stat *status)
{
	return geteuid() && status->st_mode & OWN_BIT &&
	       (status->st_uid != geteuid() || status->st_mode & ROOT_BIT);
}

/* Returns whether another user has marked @path. For root, this is never so. */
bool mark_is_foreign(const char *path)
{
	struct stat status;

	return !stat(path, &status) && is_foreign(&status);
}

/* Root sees the marks of all users. Any other user sees only their own. */
enum mark mark_of(const char *path)
{
	struct stat status;

	if (stat(path, &status) || !(status.st_mode & OWN_BIT) ||
	    is_foreign(&status))
		return MARK_NONE;
	return status.st_mode & KEPT_BIT ? MARK_KEPT : MARK_TEMPORARY;
}

int mark_set(int fd, enum mark mark)
{
	mode_t bits = OWN_BIT | (mark == MARK_KEPT ? KEPT_BIT : 0) |
		      (geteuid() ? 0 : ROOT_BIT);
	struct stat status;

	if (fstat(fd, &status))
		return -errno;
	return fchmod(fd, (status.st_mode & ~ROOT_BIT) | bits) ? -errno : 0;
}
