// SPDX-License-Identifier: GPL-2.0-only
/*
 * A store that writes a CTF trace to a pipe. A slow pipe blocks the reader
 * threads just as a slow disk does, and the kernel counts the lost events.
 */
#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <time.h>

#include "transport/pipe_format.h"
#include "transport/pipe_store.h"
#include "util/io.h"
#include "util/log.h"
#include "util/units.h"

/* The pipe's buffer is enlarged so that a complete packet fits in it. */
#define PIPE_BUFFER_SIZE (1024 * 1024)
/*
 * The most data in one write. Even a serial line transfers this much in a few
 * seconds, so a write that takes much longer means that the receiver has
 * stalled.
 */
#define PIECE_SIZE (32 * KIB)

/*
 * The time at which the current write began, or 0 if none is in progress. It
 * can be global, because a process has only one pipe store at a time.
 */
static u64 write_start;

/**
 * struct pipe_store - a store that writes frames to a pipe
 * @store: the generic store
 * @lock: keeps frames from interleaving, and protects the members below. It is
 *        recursive, because open_stream() holds it around put_frame().
 * @fd: the pipe
 * @error: the first write error. Nothing more is written after an error,
 *         because the last frame may be incomplete.
 * @nr_streams: the number of streams opened so far
 */
struct pipe_store {
	struct store store;
	pthread_mutex_t lock;
	int fd;
	int error;
	unsigned int nr_streams;
};

static struct pipe_store *to_pipe(struct store *store)
{
	return container_of(store, struct pipe_store, store);
}

/*
 * Returns how long the current write has been blocked, or 0. This distinguishes
 * a stalled receiver from a slow one. Any thread may call it.
 */
u64 pipe_waited_ns(void)
{
	u64 since = __atomic_load_n(&write_start, __ATOMIC_RELAXED);

	return since ? clock_ns(CLOCK_MONOTONIC) - since : 0;
}

static int write_in_pieces(int fd, struct pipe_frame *frame, struct iovec head,
			   struct iovec body)
{
	struct iovec parts[] = { { frame, sizeof(*frame) }, head, {} };
	size_t done = 0;
	int err;

	do {
		size_t size = min_u64(body.iov_len - done, PIECE_SIZE);

		if (size)
			parts[2] = (struct iovec){ (u8 *)body.iov_base + done,
						   size };
		done += size;
		__atomic_store_n(&write_start, clock_ns(CLOCK_MONOTONIC),
				 __ATOMIC_RELAXED);
		/*
		 * writev_all() empties the iovecs that it writes, so @frame and
		 * @head are sent only in the first iteration.
		 */
		err = writev_all(fd, parts, ARRAY_SIZE(parts));
	} while (!err && done < body.iov_len);
	__atomic_store_n(&write_start, 0, __ATOMIC_RELAXED);
	return err;
}

static int put_frame(struct pipe_store *pipe, enum pipe_frame_kind kind,
		     unsigned int stream, struct iovec head, struct iovec body)
{
	u64 size = (u64)head.iov_len + body.iov_len;
	struct pipe_frame frame = { htole16(kind), htole16(stream),
				    htole32(size) };
	int err;

	if (size > PIPE_MAX_FRAME)
		return -EFBIG;
	pthread_mutex_lock(&pipe->lock);
	if (!pipe->error)
		pipe->error = write_in_pieces(pipe->fd, &frame, head, body);
	err = pipe->error;
	pthread_mutex_unlock(&pipe->lock);
	return err;
}

static struct iovec with_nul(const char *name)
{
	return (struct iovec){ (void *)name, strlen(name) + 1 };
}

static int put_file(struct store *store, const char *name,
		    const struct buf *content)
{
	return put_frame(to_pipe(store), PIPE_FILE, 0, with_nul(name),
			 (struct iovec){ content->data, content->size });
}

static int open_stream(struct store *store, const char *name)
{
	struct pipe_store *pipe = to_pipe(store);
	unsigned int stream;
	int err;

	/*
	 * Hold the lock across the write, so that stream numbers are sent in
	 * order.
	 */
	pthread_mutex_lock(&pipe->lock);
	stream = pipe->nr_streams++;
	err = put_frame(pipe, PIPE_STREAM, stream, with_nul(name),
			(struct iovec){});
	pthread_mutex_unlock(&pipe->lock);
	return err ?: (int)stream;
}

static int append(struct store *store, int stream,
		  const struct ringtap_packet_header *header,
		  const struct packet *packet)
{
	return put_frame(to_pipe(store), PIPE_PACKET, stream,
			 (struct iovec){ (void *)header, sizeof(*header) },
			 (struct iovec){ (void *)packet->events,
					 packet->size });
}

static int append_compressed(struct store *store, int stream,
			     const struct buf *packed)
{
	return put_frame(to_pipe(store), PIPE_PACKET, stream, (struct iovec){},
			 (struct iovec){ packed->data, packed->size });
}

static int close_stream(struct store *store, int stream)
{
	return 0;
}

static int close_store(struct store *store)
{
	struct pipe_store *pipe = to_pipe(store);
	bool was_reported = pipe->error;
	int err = put_frame(pipe, PIPE_END, 0, (struct iovec){},
			    (struct iovec){});

	if (close(pipe->fd) && !err)
		err = -errno;
	if (err && !was_reported)
		log_error(err, "cannot write to %s", store->label);
	pthread_mutex_destroy(&pipe->lock);
	free(pipe);
	return err ? -1 : 0;
}

static const struct store_ops pipe_ops = {
	.put_file = put_file,
	.open_stream = open_stream,
	.append = append,
	.close_stream = close_stream,
	.close = close_store,
	.append_compressed = append_compressed,
};

/*
 * Returns a close-on-exec duplicate of standard output, or -1, and redirects
 * standard output to standard error. Text that ringtap or a child process
 * prints later therefore cannot corrupt the trace.
 */
int pipe_take_stdout(void)
{
	int fd;

	if (isatty(STDOUT_FILENO))
		return fail(
			"-o - writes binary data, and standard output is a terminal; pipe it into `ringtap convert - OUT`, and do not give ssh -t");
	fd = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
	if (fd < 0 || dup2(STDERR_FILENO, STDOUT_FILENO) < 0) {
		log_error(errno, "cannot write to standard output");
		close_fd(&fd);
	}
	return fd;
}

/*
 * Takes ownership of @fd, even on failure. The caller must ignore or block
 * SIGPIPE. @is_compressed applies to all streams.
 */
struct store *pipe_store_open(int fd, bool is_compressed)
{
	struct pipe_preamble preamble = {
		.version = htole32(is_compressed ? PIPE_VERSION_COMPRESSED :
						   PIPE_VERSION)
	};
	struct pipe_store *pipe;
	int err;

	memcpy(preamble.magic, PIPE_MAGIC, sizeof(preamble.magic));
	fcntl(fd, F_SETPIPE_SZ, PIPE_BUFFER_SIZE);
	err = write_all(fd, &preamble, sizeof(preamble));
	if (err) {
		log_error(err, "cannot write to standard output");
		close(fd);
		return NULL;
	}

	pipe = xzalloc(sizeof(*pipe));
	*pipe = (struct pipe_store){
		.store = { &pipe_ops, "standard output", -1 },
		.lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP,
		.fd = fd,
	};
	return &pipe->store;
}
