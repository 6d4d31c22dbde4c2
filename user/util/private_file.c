// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>

#include "util/io.h"
#include "util/private_file.h"

static const struct file_owner *owner_override;

/* Returns the owner for new files. Under sudo, that is the invoking user. */
struct file_owner private_files_owner(void)
{
	const char *uid = getenv("SUDO_UID"), *gid = getenv("SUDO_GID");

	if (owner_override)
		return *owner_override;
	if (!uid || !gid || geteuid())
		return (struct file_owner){ geteuid(), getegid() };
	return (struct file_owner){ strtoul(uid, NULL, 10),
				    strtoul(gid, NULL, 10) };
}

/*
 * Overrides the owner of new files, for a request from another process. @owner
 * must remain valid until a call with NULL restores the default.
 */
void private_files_set_owner(const struct file_owner *owner)
{
	owner_override = owner;
}

/*
 * Takes the result of openat(), and returns @fd or a negative errno. A failure
 * of fchown() is ignored, because some file systems have no owners.
 */
static int chown_to_owner(int fd)
{
	struct file_owner owner;

	if (fd < 0)
		return -errno;
	owner = private_files_owner();
	if (owner.uid != geteuid())
		(void)!fchown(fd, owner.uid, owner.gid);
	return fd;
}

/* Returns a file descriptor. Fails with -EEXIST if @name exists. */
int create_private_file(int dir_fd, const char *name)
{
	return chown_to_owner(openat(
		dir_fd, name, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
}

/* Returns a file descriptor. Fails with -EEXIST if @name exists. */
int create_private_directory(int dir_fd, const char *name)
{
	if (mkdirat(dir_fd, name, 0700))
		return -errno;
	return chown_to_owner(openat(
		dir_fd, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
}

/*
 * Replaces the file @name atomically: readers see either the old or the new
 * content. The temporary file's name starts with a dot, so CTF readers ignore
 * it. mkostemp() is not used because it takes no directory descriptor.
 */
int replace_private_file(int dir_fd, const char *name,
			 const struct buf *content)
{
	char *temporary __autofree = xasprintf(TEMP_NAME_FORMAT, name);
	int fd, err;

	unlinkat(dir_fd, temporary, 0);
	fd = create_private_file(dir_fd, temporary);
	if (fd < 0)
		return fd;

	err = write_all(fd, content->data, content->size);
	if (err)
		close(fd);
	else
		err = close_written(fd, true);
	if (!err && renameat(dir_fd, temporary, dir_fd, name))
		err = -errno;
	if (err)
		unlinkat(dir_fd, temporary, 0);
	return err;
}
