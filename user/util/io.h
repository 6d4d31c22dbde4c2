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
/*
 * Returns the number of bytes read, which is below @size only at end of file.
 */
ssize_t read_up_to(int fd, void *data, size_t size);
int close_written(int fd, bool write_out);
int read_to_end(int fd, struct buf *out);
int read_file_at(int dir_fd, const char *path, struct buf *out);
int list_directory(int dir_fd, const char *path, struct strings *names);
bool is_empty_directory(const char *path);

struct file_owner {
	u32 uid;
	u32 gid;
};

struct file_owner private_files_owner(void);
void private_files_set_owner(const struct file_owner *owner);

/* The name of a temporary file that is renamed once it is complete. */
#define DRAFT_NAME_FORMAT ".%s.new"
#define DRAFT_NAME_PATTERN ".*.new"

/* Only the owner, private_files_owner(), can access what these create. */
int create_private_file(int dir_fd, const char *name);
int create_private_directory(int dir_fd, const char *name);
int replace_private_file(int dir_fd, const char *name,
			 const struct buf *content);

int remove_tree(const char *path);
void raise_file_limit(void);

/*
 * Runs the program at the path @argv[0] with a minimal environment, and appends
 * its standard output and standard error to @output. Returns its exit status,
 * -EINTR if a signal killed it, or another negative errno. Logs nothing.
 */
int run_program(const char *const argv[], struct buf *output);

static inline void close_fd(int *fd)
{
	if (*fd >= 0)
		close(*fd);
	*fd = -1;
}

#define __autoclose __attribute__((cleanup(close_fd), unused))

#endif /* RINGTAP_UTIL_IO_H */
