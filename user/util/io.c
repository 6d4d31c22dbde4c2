// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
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
