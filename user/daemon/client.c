// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/socket.h>

#include "daemon/client.h"
#include "daemon/registry.h"
#include "ftrace/journal.h"
#include "util/log.h"

#define PEEK_TIMEOUT_S 10

static int exchange(const char *name, const struct control_request *request,
		    const int *fds, struct control_reply *reply,
		    time_t timeout_s)
{
	const struct sockaddr_un address = registry_address(name);
	int fd __autoclose = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
	const struct timeval timeout = { timeout_s };
	ssize_t size;
	int err;

	if (fd < 0 ||
	    setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &timeout,
		       sizeof(timeout)) ||
	    setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &timeout,
		       sizeof(timeout)) ||
	    connect(fd, (const struct sockaddr *)&address, sizeof(address)))
		return -errno;
	err = control_send(fd, request, fds,
			   fds[CONTROL_OUTPUT] < 0 ? 1 : NR_CONTROL_FDS);
	if (err)
		return err;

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
static int ask(const char *name, const struct control_request *request,
	       int output_fd, struct control_reply *reply, time_t timeout_s)
{
	/* Unlike standard error itself, this can never hold the daemon up. */
	int messages_fd __autoclose = memfd_create("messages", MFD_CLOEXEC);
	struct buf messages __autobuf = {};
	int err;

	if (messages_fd < 0)
		return -errno;
	err = exchange(name, request, (const int[]){ messages_fd, output_fd },
		       reply, timeout_s);
	if (!lseek(messages_fd, 0, SEEK_SET) &&
	    !read_to_end(messages_fd, &messages))
		write_all(STDERR_FILENO, messages.data, messages.size);
	return err;
}

/* Does not wait long. Returns a negative errno. */
int daemon_peek(const char *name, struct recording_status *status)
{
	const struct control_request request = { CONTROL_VERSION,
						 ORDER_STATUS };
	struct control_reply reply = {};
	int err = ask(name, &request, -1, &reply, PEEK_TIMEOUT_S);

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

/* A stalled reader must not hold the daemon up, so the stream waits in memory. */
static int pass_stream_on(int memory_fd, const struct target *output)
{
	char data[64 * KIB];
	u64 offset = 0;
	ssize_t size;
	int err = 0;

	for (; !err &&
	       (size = pread(memory_fd, data, sizeof(data), (off_t)offset)) > 0;
	     offset += size)
		err = write_all(output->pipe_fd, data, size);
	return err ? fail_with(err, "cannot write to %s", output->label) : 0;
}

/* @output is prepared, for an order to write; otherwise NULL. */
int daemon_order(const char *name, enum order order,
		 const struct target *output, struct control_reply *reply)
{
	struct control_request request = { CONTROL_VERSION, order,
					   private_files_owner() };
	bool is_piped = output && output->kind == TARGET_PIPE;
	int memory_fd __autoclose =
		is_piped ? memfd_create("snapshot", MFD_CLOEXEC) : -1;
	int output_fd = output && !is_piped ? output->dest.work_fd : memory_fd,
	    err;

	if (output)
		snprintf(request.label, sizeof(request.label), "%s",
			 output->label);
	*reply = (struct control_reply){};
	err = ask(name, &request, output_fd, reply, 0);

	/* To one that is gone or going, there is no more to say. */
	if (err && err != -EPROTO &&
	    (order == ORDER_STOP || order == ORDER_END) &&
	    registry_state(name) != ENTRY_NONE) {
		reply->status.state = STATE_ENDING;
		return 0;
	}
	if (err || reply->error)
		return err ? explain(name, err) : -1;
	return is_piped ? pass_stream_on(memory_fd, output) : 0;
}
