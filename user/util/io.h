/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Reads and writes that handle short transfers and EINTR. On failure, these
 * functions return a negative errno and log nothing.
 */
#ifndef RINGTAP_UTIL_IO_H
#define RINGTAP_UTIL_IO_H

#include <sys/uio.h>
#include <unistd.h>

#include "util/buf.h"

void set_write_through(bool is_on);
int write_all(int fd, const void *data, size_t size);
int writev_all(int fd, struct iovec *parts, int count);
void skip_written(struct iovec **parts, int *count, size_t done);
int pwrite_all(int fd, const void *data, size_t size, u64 offset);
/* Returns -ENODATA if the file ends before @size bytes are read. */
int pread_all(int fd, void *data, size_t size, u64 offset);
/* Returns the number of bytes read: less than @size only at end of file. */
ssize_t read_up_to(int fd, void *data, size_t size);
int close_written(int fd, bool write_out);
int read_to_end(int fd, struct buf *out);
int read_file_at(int dir_fd, const char *path, struct buf *out);

static inline void close_fd(int *fd)
{
	if (*fd >= 0)
		close(*fd);
	*fd = -1;
}

#define __autoclose __attribute__((cleanup(close_fd), unused))

#endif /* RINGTAP_UTIL_IO_H */
