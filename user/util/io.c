// SPDX-License-Identifier: GPL-2.0-only
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <poll.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "util/io.h"

#define READ_STEP (64 * KIB)
#define WRITE_AND_WAIT                                         \
	(SYNC_FILE_RANGE_WAIT_BEFORE | SYNC_FILE_RANGE_WRITE | \
	 SYNC_FILE_RANGE_WAIT_AFTER)

/*
 * Returns true if errno shows that the failed read or write should be repeated.
 * An inherited pipe may be non-blocking, so after EAGAIN this waits for
 * @events.
 */
static bool should_retry(int fd, short events)
{
	if (errno != EAGAIN)
		return errno == EINTR;
	poll(&(struct pollfd){ fd, events }, 1, -1);
	return true;
}

/*
 * Advances *@parts and *@count past the first @done bytes. Each iovec that is
 * skipped completely gets a length of 0.
 */
void skip_written(struct iovec **parts, int *count, size_t done)
{
	for (; *count && done >= (*parts)->iov_len; ++*parts, --*count) {
		done -= (*parts)->iov_len;
		(*parts)->iov_len = 0;
	}
	if (*count) {
		(*parts)->iov_base = (char *)(*parts)->iov_base + done;
		(*parts)->iov_len -= done;
	}
}

static bool is_write_through;

/*
 * If @is_on, every write waits until its data is on the disk. The kernel cannot
 * reclaim dirty pages, so in a small memory cgroup a program that dirties pages
 * quickly is OOM-killed.
 */
void set_write_through(bool is_on)
{
	is_write_through = is_on;
}

/*
 * Syncs all of @fd as @flags requests. Returns only disk errors, so it succeeds
 * on a file that cannot be synced, such as a pipe.
 */
static int sync_range(int fd, unsigned int flags)
{
	return sync_file_range(fd, 0, 0, flags) &&
			       (errno == EIO || errno == ENOSPC ||
				errno == EDQUOT) ?
		       -errno :
		       0;
}

/* Modifies @parts: after a failure, they describe the unwritten data. */
int writev_all(int fd, struct iovec *parts, int count)
{
	while (count) {
		ssize_t done = writev(fd, parts, count);

		if (done < 0 && should_retry(fd, POLLOUT))
			continue;
		if (done < 0)
			return -errno;
		skip_written(&parts, &count, done);
		/* Do not loop forever on a file that accepts no data. */
		if (!done && count)
			return -EIO;
	}
	return is_write_through ? sync_range(fd, WRITE_AND_WAIT) : 0;
}

int write_all(int fd, const void *data, size_t size)
{
	struct iovec part = { (void *)data, size };

	return writev_all(fd, &part, size > 0);
}

/*
 * Unlike pwrite(), this moves the file offset. It calls write_all() so that
 * set_write_through() applies to it.
 */
int pwrite_all(int fd, const void *data, size_t size, u64 offset)
{
	if (lseek(fd, (off_t)offset, SEEK_SET) < 0)
		return -errno;
	return write_all(fd, data, size);
}

int pread_all(int fd, void *data, size_t size, u64 offset)
{
	while (size) {
		ssize_t done = pread(fd, data, size, (off_t)offset);

		if (done < 0 && errno == EINTR)
			continue;
		if (done <= 0)
			return done ? -errno : -ENODATA;
		data = (char *)data + done;
		size -= done;
		offset += done;
	}
	return 0;
}

ssize_t read_up_to(int fd, void *data, size_t size)
{
	size_t have = 0;

	while (have < size) {
		ssize_t done = read(fd, (char *)data + have, size - have);

		if (done < 0 && should_retry(fd, POLLIN))
			continue;
		if (done < 0)
			return -errno;
		if (!done)
			break;
		have += done;
	}
	return (ssize_t)have;
}

/*
 * Appends the rest of @fd to @out. It does not use fstat(), because files in
 * procfs, sysfs and tracefs do not report their real size.
 */
int read_to_end(int fd, struct buf *out)
{
	for (;;) {
		ssize_t done = read(fd, buf_reserve(out, READ_STEP), READ_STEP);

		if (done < 0 && errno == EINTR)
			continue;
		if (done <= 0)
			return done ? -errno : 0;
		buf_resize(out, out->size + done);
	}
}

int read_file_at(int dir_fd, const char *path, struct buf *out)
{
	int fd __autoclose = openat(dir_fd, path, O_RDONLY | O_CLOEXEC);

	if (fd < 0)
		return -errno;
	buf_resize(out, 0);
	return read_to_end(fd, out);
}

/* Adds the entries of @path, except "." and "..", in strverscmp() order. */
int list_directory(int dir_fd, const char *path, struct strings *names)
{
	struct dirent **entries;
	int count = scandirat(dir_fd, path, &entries, NULL, versionsort);
	int i;

	if (count < 0)
		return -errno;
	for (i = 0; i < count; i++) {
		if (!streq(entries[i]->d_name, ".") &&
		    !streq(entries[i]->d_name, ".."))
			strings_add(names, entries[i]->d_name);
		free(entries[i]);
	}
	free(entries);
	return 0;
}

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
 * Closes a file that was written, and returns any writeback error so far, which
 * close() alone does not report.
 *
 * With @write_out, it first writes all remaining dirty pages, so that the file
 * system's journal commits them no later than any later change, such as a
 * rename. Unlike fsync(), it does not wait for that commit.
 */
int close_written(int fd, bool write_out)
{
	int err = sync_range(fd, write_out ? WRITE_AND_WAIT :
					     SYNC_FILE_RANGE_WAIT_BEFORE);

	return close(fd) && !err ? -errno : err;
}

/*
 * Replaces the file @name atomically: readers see either the old or the new
 * content. The temporary file's name starts with a dot, so CTF readers ignore
 * it. mkostemp() is not used because it takes no directory descriptor.
 */
int replace_private_file(int dir_fd, const char *name,
			 const struct buf *content)
{
	char *temporary __autofree = xasprintf(DRAFT_NAME_FORMAT, name);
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

static int remove_entry(const char *path, const struct stat *stat, int type,
			struct FTW *position)
{
	return remove(path);
}

int remove_tree(const char *path)
{
	return nftw(path, remove_entry, 8, FTW_DEPTH | FTW_PHYS) ? -errno : 0;
}

/*
 * Raises the soft limit on open files, as ringtap opens several for each CPU.
 */
void raise_file_limit(void)
{
	struct rlimit limit;

	if (getrlimit(RLIMIT_NOFILE, &limit))
		return;
	limit.rlim_cur = limit.rlim_max;
	setrlimit(RLIMIT_NOFILE, &limit);
}

int run_program(const char *const argv[], struct buf *output)
{
	static char *const environment[] = {
		"LC_ALL=C", "PATH=/usr/sbin:/usr/bin:/sbin:/bin", NULL
	};
	posix_spawn_file_actions_t actions;
	int ends[2], status, err;
	pid_t pid;

	if (pipe2(ends, O_CLOEXEC))
		return -errno;
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
	posix_spawn_file_actions_adddup2(&actions, ends[1], STDERR_FILENO);
	err = posix_spawn(&pid, argv[0], &actions, NULL, (char *const *)argv,
			  environment);
	posix_spawn_file_actions_destroy(&actions);
	close(ends[1]);
	if (!err)
		read_to_end(ends[0], output);
	close(ends[0]);

	if (err)
		return -err;
	if (waitpid(pid, &status, 0) < 0)
		return -errno;
	return WIFEXITED(status) ? WEXITSTATUS(status) : -EINTR;
}

bool is_empty_directory(const char *path)
{
	struct strings names = {};
	bool is_empty = !list_directory(AT_FDCWD, path, &names) && !names.count;

	strings_free(&names);
	return is_empty;
}
