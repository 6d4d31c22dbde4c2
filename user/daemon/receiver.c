// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <poll.h>

#include "buffer/spool.h"
#include "daemon/receiver.h"
#include "record/memory.h"
#include "transport/pipe_receiver.h"
#include "util/io.h"
#include "util/log.h"

#define READ_SIZE (256 * KIB)

/**
 * struct backlog - data that has not been written to standard output yet
 * @spool: stores the data
 * @pieces: the data's places in @spool, oldest first
 */
struct backlog {
	struct spool spool;
	VEC(struct spool_piece) pieces;
};

static bool backlog_add(struct backlog *backlog, const void *data, size_t size)
{
	const struct spool_piece *last =
		backlog->pieces.count ?
			&backlog->pieces.items[backlog->pieces.count - 1] :
			NULL;
	struct spool_piece piece;

	if (!spool_add(&backlog->spool, last, data, size, &piece))
		return false;
	vec_push(&backlog->pieces, piece);
	return true;
}

/*
 * Writes the backlog to @fd, and empties it even if that fails. Returns 0 or a
 * negative errno.
 */
static int backlog_write(struct backlog *backlog, int fd)
{
	u8 *data __autofree = xrealloc(NULL, READ_SIZE);
	const struct spool_piece *piece;
	int err = 0;

	vec_for_each(piece, &backlog->pieces) {
		err = err ?: spool_read(piece, data);
		err = err ?: write_all(fd, data, piece->size);
		spool_put(piece);
	}
	free(backlog->pieces.items);
	memset(&backlog->pieces, 0, sizeof(backlog->pieces));
	return err;
}

/*
 * Copies the daemon's stream to standard output. The data is spooled first, so
 * that a slow reader does not block the daemon. Once the spool is full, the
 * rest is written directly.
 *
 * The spool gets a quarter of the free space, since the daemon may use half of
 * the same space.
 */
static int forward_stream(int pipe_fd, const struct target *output)
{
	struct backlog backlog = { { DEFAULT_SPOOL_FOLDER,
				     .file_size = ~0ull } };
	u8 *data __autofree = xrealloc(NULL, READ_SIZE);
	u64 free_memory = memory_free_for(getpid());
	ssize_t size;
	int err = 0;

	set_write_through(free_memory < LITTLE_MEMORY);
	backlog.spool.room =
		spool_free_space(DEFAULT_SPOOL_FOLDER, free_memory) / 4;
	while (!err && (size = read_up_to(pipe_fd, data, READ_SIZE)) > 0) {
		if (backlog_add(&backlog, data, size))
			continue;
		backlog.spool.room = 0;
		err = backlog_write(&backlog, output->pipe_fd) ?:
			      write_all(output->pipe_fd, data, size);
	}
	err = err ?: backlog_write(&backlog, output->pipe_fd) ?: (int)size;
	return err ? fail_with(err, "cannot write to %s", output->label) : 0;
}

static int store_stream(int pipe_fd, const struct target *output)
{
	struct pipe_input input = { pipe_fd, "the flight recorder's stream" };
	enum receive_result result;

	if (pipe_read_preamble(&input))
		return -1;
	result = pipe_receive_to_directory(&input, output->dest.work_fd,
					   output->label);
	return result == RECEIVED_ALL ? 0 : -1;
}

/* If the daemon sends nothing, this returns 0: the reply has the error. */
int receive_snapshot(int pipe_fd, const struct target *output)
{
	struct pollfd stream = { pipe_fd, POLLIN };

	while (poll(&stream, 1, -1) < 0 && errno == EINTR)
		continue;
	if (!(stream.revents & POLLIN))
		return 0;
	return output->kind == TARGET_PIPE ? forward_stream(pipe_fd, output) :
					     store_stream(pipe_fd, output);
}
