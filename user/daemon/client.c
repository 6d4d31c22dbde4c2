// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/socket.h>

#include "buffer/spool.h"
#include "daemon/client.h"
#include "daemon/receiver.h"
#include "daemon/registry.h"
#include "ftrace/journal.h"
#include "record/ending.h"
#include "record/memory.h"
#include "util/log.h"

#define PEEK_TIMEOUT_S 10

/**
 * struct errand - one request to a daemon
 * @name: of its recording
 * @request: what it is to do
 * @output: for an order to write; otherwise NULL
 * @through_pipe: this process writes @output, from a stream that the daemon sends
 * @has_failed: that has failed, with a message
 * @timeout_s: 0 for none
 */
struct errand {
	const char *name;
	struct control_request request;
	const struct target *output;
	bool through_pipe;
	bool has_failed;
	time_t timeout_s;
};

static int send_request(int socket, struct errand *errand, int messages_fd)
{
	int fds[NR_CONTROL_FDS] = { messages_fd }, ends[2], err;

	if (!errand->through_pipe) {
		if (errand->output)
			fds[CONTROL_OUTPUT] = errand->output->dest.work_fd;
		return control_send(socket, &errand->request, fds,
				    errand->output ? NR_CONTROL_FDS : 1);
	}

	if (pipe2(ends, O_CLOEXEC))
		return -errno;
	fds[CONTROL_OUTPUT] = ends[1];
	err = control_send(socket, &errand->request, fds, NR_CONTROL_FDS);
	close(ends[1]);
	errand->has_failed = !err && receive_snapshot(ends[0], errand->output);
	close(ends[0]);
	return err;
}

/* The daemon's main thread may be waiting for its output, and tracing is to stop. */
static void announce_request(int fifo_fd, enum control_op op)
{
	const char early = op == CONTROL_END ? EARLY_RESET : EARLY_STOP;

	if (op == CONTROL_STOP || op == CONTROL_END)
		(void)!write(fifo_fd, &early, 1);
}

static int exchange(struct errand *errand, int messages_fd,
		    struct control_reply *reply)
{
	const struct sockaddr_un address = registry_address(errand->name);
	int fifo_fd __autoclose = registry_open_early_requests(errand->name);
	int fd __autoclose = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
	const struct timeval timeout = { errand->timeout_s };
	ssize_t size;
	int err;

	if (fd < 0 ||
	    setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &timeout,
		       sizeof(timeout)) ||
	    setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &timeout,
		       sizeof(timeout)) ||
	    connect(fd, (const struct sockaddr *)&address, sizeof(address)))
		return -errno;
	err = send_request(fd, errand, messages_fd);
	if (err)
		return err;
	announce_request(fifo_fd, errand->request.op);

	do
		size = recv(fd, reply, sizeof(*reply), 0);
	while (size < 0 && errno == EINTR);
	if (size <= 0)
		return size ? -errno : -ECONNRESET;
	return size == sizeof(*reply) && reply->version == CONTROL_VERSION ?
		       0 :
		       -EPROTO;
}

/* Returns a negative errno, and prints the daemon's messages alone. */
static int ask(struct errand *errand, struct control_reply *reply)
{
	/* Unlike standard error itself, this can never hold the daemon up. */
	int messages_fd __autoclose = memfd_create("messages", MFD_CLOEXEC);
	struct buf messages __autobuf = {};
	int err;

	if (messages_fd < 0)
		return -errno;
	err = exchange(errand, messages_fd, reply);
	if (!lseek(messages_fd, 0, SEEK_SET) &&
	    !read_to_end(messages_fd, &messages))
		write_all(STDERR_FILENO, messages.data, messages.size);
	return err;
}

/* Does not wait long. Returns a negative errno. */
int daemon_peek(const char *name, struct recording_status *status)
{
	struct errand errand = { name,
				 { CONTROL_VERSION, CONTROL_STATUS },
				 .timeout_s = PEEK_TIMEOUT_S };
	struct control_reply reply = {};
	int err = ask(&errand, &reply);

	*status = reply.status;
	return err;
}

/* Returns its exit status, after printing its messages. */
int daemon_await_end(const char *name)
{
	int status;

	registry_wait(name);
	status = registry_collect(name);
	journals_replay(false);
	return status;
}

static int explain(const char *name, int err)
{
	enum entry_state state = registry_state(name);

	if (err == -EPROTO)
		return fail(
			"the recording named '%s' was started by another version of ringtap; `ringtap reset` ends it",
			name);
	if (state == ENTRY_NONE)
		return fail(
			"there is no recording named '%s'; `ringtap status` shows those that there are",
			name);
	if (state == ENTRY_ALIVE)
		return fail_with(
			err,
			"the recording named '%s' does not answer; it may be starting or ending",
			name);
	if (daemon_await_end(name) != EXIT_FAILURE)
		return fail("the recording named '%s' has ended", name);
	return -1;
}

/* Files in memory are charged to whoever writes them, and could get the daemon killed. */
static bool is_too_large_for_daemon(const char *name,
				    const struct target *output)
{
	struct recording_status status;

	return is_in_memory(output->dest.work_fd) &&
	       !daemon_peek(name, &status) &&
	       status.buffer_size * sysconf(_SC_NPROCESSORS_ONLN) >
		       memory_free_for(status.pid) / 4;
}

/* @output is prepared, for an order to write; otherwise NULL. */
int daemon_request(const char *name, enum control_op op,
		   const struct target *output, struct control_reply *reply)
{
	struct errand errand = { name,
				 { CONTROL_VERSION, op, private_files_owner() },
				 output };
	int err;

	if (output) {
		snprintf(errand.request.label, sizeof(errand.request.label),
			 "%s", output->label);
		errand.through_pipe = output->kind == TARGET_PIPE ||
				      is_too_large_for_daemon(name, output);
	}
	*reply = (struct control_reply){};
	err = ask(&errand, reply);

	/* To one that is gone or going, there is no more to say. */
	if (err && err != -EPROTO &&
	    (op == CONTROL_STOP || op == CONTROL_END) &&
	    registry_state(name) != ENTRY_NONE) {
		reply->status.state = STATE_ENDING;
		return 0;
	}
	if (err || reply->error)
		return err ? explain(name, err) : -1;
	return errand.has_failed ? -1 : 0;
}

/* For a daemon that may be ending by itself, and so be gone at any moment. */
void daemon_end_if_there(const char *name)
{
	struct errand errand = { name, { CONTROL_VERSION, CONTROL_END } };
	struct control_reply reply;
	int err = ask(&errand, &reply);

	if (err == -EPROTO)
		explain(name, err);
	else
		daemon_await_end(name);
}
