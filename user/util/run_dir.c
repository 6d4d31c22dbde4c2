// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/run_dir.h"

#define ROOT_DIR "/run/ringtap"
/* A login creates a folder here, which is named after the user's id. */
#define LOGIN_PREFIX "/run/user/"
/*
 * This is for a user who has no login. Unlike /tmp, /dev/shm is empty after each
 * boot, and no timer deletes its old files.
 */
#define SHARED_PREFIX "/dev/shm/ringtap-"

static char *chosen;

static bool is_own(const struct stat *status)
{
	return S_ISDIR(status->st_mode) && status->st_uid == geteuid() &&
	       !(status->st_mode & (S_IWGRP | S_IWOTH));
}

static bool is_usable_parent(const char *path)
{
	struct stat status;

	return path && *path == '/' && !stat(path, &status) && is_own(&status);
}

static char *choose(void)
{
	char *of_login __autofree = xasprintf(LOGIN_PREFIX "%u", geteuid());
	const char *named = getenv("XDG_RUNTIME_DIR");

	if (!geteuid())
		return xstrdup(ROOT_DIR);
	/* After su, the variable may still name the folder of another user. */
	if (is_usable_parent(named))
		return xasprintf("%s/ringtap", named);
	if (is_usable_parent(of_login))
		return xasprintf("%s/ringtap", of_login);
	return xasprintf(SHARED_PREFIX "%u", geteuid());
}

/* Returns the path of the caller's folder, which may not exist yet. */
const char *run_dir(void)
{
	if (!chosen)
		chosen = choose();
	return chosen;
}

/* This is for a process that has changed to the user who owns @path. */
void run_dir_set(const char *path)
{
	free(chosen);
	chosen = xstrdup(path);
}

/*
 * Locks the folder. Hold this lock to add or remove an entry, or to check whether
 * an entry is stale. Returns a descriptor for the folder, or a negative errno.
 * Close the descriptor to unlock.
 *
 * A folder that another user can change is refused with -EPERM, because that user
 * could plant a journal or a socket in it.
 */
int run_dir_lock(bool create)
{
	struct stat status;
	int fd;

	if (create && mkdir(run_dir(), 0700) && errno != EEXIST)
		return -errno;
	if (lstat(run_dir(), &status))
		return -errno;
	if (!is_own(&status))
		return -EPERM;
	fd = open(run_dir(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
	if (fd < 0)
		return -errno;
	while (flock(fd, LOCK_EX) && errno == EINTR)
		continue;
	return fd;
}

/* Describes a failure of run_dir_lock(). The caller frees the result. */
char *run_dir_explain(int err)
{
	if (err != -EPERM)
		return xasprintf("cannot use %s: %s", run_dir(),
				 strerror(-err));
	return xasprintf(
		"%s is not a folder that only this user can change; have it removed%s",
		run_dir(),
		geteuid() ? ", or set XDG_RUNTIME_DIR to a private folder" :
			    "");
}

/* Anyone can make folders in /dev/shm, and each could keep root waiting. */
static bool is_named_after_owner(const char *path)
{
	char *shared __autofree = NULL;
	struct stat status;

	if (lstat(path, &status))
		return false;
	shared = xasprintf(SHARED_PREFIX "%u", status.st_uid);
	return starts_with(path, LOGIN_PREFIX) || streq(path, shared);
}

/* Lists the folders that users other than root have in the usual places. */
void run_dirs_of_users(struct strings *paths)
{
	glob_t found = {};
	size_t i;

	glob("{" LOGIN_PREFIX "*/ringtap," SHARED_PREFIX "*}", GLOB_BRACE, NULL,
	     &found);
	for (i = 0; i < found.gl_pathc; i++)
		if (is_named_after_owner(found.gl_pathv[i]))
			strings_add(paths, found.gl_pathv[i]);
	globfree(&found);
}
