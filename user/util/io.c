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

/* Goes by errno. A pipe that was inherited may be set not to block. */
static bool is_worth_retrying(int fd, short events)
{
	if (errno != EAGAIN)
		return errno == EINTR;
	poll(&(struct pollfd){ fd, events }, 1, -1);
	return true;
}

/* Takes @done bytes off the front, and empties the parts that it passes. */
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

static bool writes_through;

/*
 * Pages that are yet to be written cannot be taken back, and a small cgroup kills
 * a program that makes them fast. With this, each write waits for the disk.
 */
void set_write_through(bool is_on)
{
	writes_through = is_on;
}

/* Returns the errors of a disk, and none for a file that has no disk. */
static int sync_range(int fd, unsigned int flags)
{
	return sync_file_range(fd, 0, 0, flags) &&
			       (errno == EIO || errno == ENOSPC ||
				errno == EDQUOT) ?
		       -errno :
		       0;
}

/* Uses @parts up: after a failure, they are what was not written. */
int writev_all(int fd, struct iovec *parts, int count)
{
	while (count) {
		ssize_t done = writev(fd, parts, count);

		if (done < 0 && is_worth_retrying(fd, POLLOUT))
			continue;
		if (done < 0)
			return -errno;
		skip_written(&parts, &count, done);
		/* A file that takes nothing would be asked for ever. */
		if (!done && count)
			return -EIO;
	}
	return writes_through ? sync_range(fd, WRITE_AND_WAIT) : 0;
}

int write_all(int fd, const void *data, size_t size)
{
	struct iovec part = { (void *)data, size };

	return writev_all(fd, &part, size > 0);
}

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

		if (done < 0 && is_worth_retrying(fd, POLLIN))
			continue;
		if (done < 0)
			return -errno;
		if (!done)
			break;
		have += done;
	}
	return (ssize_t)have;
}

/* Appends. The kernel's files do not know their size, so this asks for none. */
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

/* In the order of strverscmp(), without "." and "..". */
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

static const struct file_owner *chosen_owner;

/* Under sudo, the user who called it. */
struct file_owner private_files_owner(void)
{
	const char *uid = getenv("SUDO_UID"), *gid = getenv("SUDO_GID");

	if (chosen_owner)
		return *chosen_owner;
	if (!uid || !gid || geteuid())
		return (struct file_owner){ geteuid(), getegid() };
	return (struct file_owner){ strtoul(uid, NULL, 10),
				    strtoul(gid, NULL, 10) };
}

/* For work on another process's behalf. NULL ends that. */
void private_files_set_owner(const struct file_owner *owner)
{
	chosen_owner = owner;
}

/* Returns @fd. A file system that has no owners keeps the file all the same. */
static int give_to_owner(int fd)
{
	struct file_owner owner;

	if (fd < 0)
		return -errno;
	owner = private_files_owner();
	if (owner.uid != geteuid())
		(void)!fchown(fd, owner.uid, owner.gid);
	return fd;
}

/* Returns a file descriptor. The file must be new. */
int create_private_file(int dir_fd, const char *name)
{
	return give_to_owner(openat(
		dir_fd, name, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
}

/* Returns a file descriptor. The directory must be new. */
int create_private_directory(int dir_fd, const char *name)
{
	if (mkdirat(dir_fd, name, 0700))
		return -errno;
	return give_to_owner(openat(
		dir_fd, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
}

/*
 * A disk's errors come at writeback, and close() does not report them. This
 * finds those so far. With @write_out it also writes the rest, so that a journal
 * commits it no later than anything written afterwards. Unlike fsync(), it does
 * not wait for that commit.
 */
int close_written(int fd, bool write_out)
{
	int err = sync_range(fd, write_out ? WRITE_AND_WAIT :
					     SYNC_FILE_RANGE_WAIT_BEFORE);

	return close(fd) && !err ? -errno : err;
}

/* Readers see the old content or the new, and ignore the dot file between. */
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
			struct FTW *place)
{
	return remove(path);
}

int remove_tree(const char *path)
{
	return nftw(path, remove_entry, 8, FTW_DEPTH | FTW_PHYS) ? -errno : 0;
}

/* Each CPU takes several files. */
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
