// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/socket.h>

#include "buffer/spool.h"
#include "daemon/client.h"
#include "daemon/event_files.h"
#include "daemon/receiver.h"
#include "daemon/registry.h"
#include "format/ctf/style.h"
#include "ftrace/journal.h"
#include "record/ending.h"
#include "record/memory.h"
#include "util/log.h"
#include "util/private_file.h"

#define STATUS_TIMEOUT_S 10

/**
 * struct daemon_call - one request to a daemon
 * @name: the name of the recording
 * @request: the message to send
 * @output: the output of a write request; otherwise NULL
 * @through_pipe: the daemon sends a stream, and this process writes it to
 *                @output
 * @has_failed: writing that stream has failed, and the error has been logged
 * @timeout_s: the socket's timeout in seconds; 0 for none
 * @file_fd: the file of a request that has one, or 0
 */
struct daemon_call {
	const char *name;
	struct control_request request;
	const struct target *output;
	bool through_pipe;
	bool has_failed;
	time_t timeout_s;
	int file_fd;
};

static int send_request(int socket, struct daemon_call *call, int messages_fd)
{
	int fds[NR_CONTROL_FDS] = { messages_fd }, ends[2], err;

	if (!call->through_pipe) {
		fds[CONTROL_OUTPUT] = call->output ?
					      call->output->dest.work_fd :
					      call->file_fd;
		return control_send(socket, &call->request, fds,
				    fds[CONTROL_OUTPUT] ? NR_CONTROL_FDS : 1);
	}

	if (pipe2(ends, O_CLOEXEC))
		return -errno;
	fds[CONTROL_OUTPUT] = ends[1];
	err = control_send(socket, &call->request, fds, NR_CONTROL_FDS);
	close(ends[1]);
	call->has_failed = !err && receive_snapshot(ends[0], call->output);
	close(ends[0]);
	return err;
}

/*
 * Also sends a stop or end request through the FIFO. The daemon's ending thread
 * then stops tracing, even if the main thread is blocked on the output.
 */
static void announce_request(int fifo_fd, enum control_op op)
{
	const char early = op == CONTROL_END ? EARLY_RESET : EARLY_STOP;

	if (op == CONTROL_STOP || op == CONTROL_END)
		(void)!write(fifo_fd, &early, 1);
}

static int exchange(struct daemon_call *call, int messages_fd,
		    struct control_reply *reply)
{
	const struct sockaddr_un address = registry_address(call->name);
	int fifo_fd __autoclose = registry_open_early_requests(call->name);
	int fd __autoclose = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
	const struct timeval timeout = { call->timeout_s };
	ssize_t size;
	int err;

	if (fd < 0 ||
	    setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &timeout,
		       sizeof(timeout)) ||
	    setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &timeout,
		       sizeof(timeout)) ||
	    connect(fd, (const struct sockaddr *)&address, sizeof(address)))
		return -errno;
	err = send_request(fd, call, messages_fd);
	if (err)
		return err;
	announce_request(fifo_fd, call->request.op);

	*reply = (struct control_reply){};
	do
		size = recv(fd, reply, sizeof(*reply), 0);
	while (size < 0 && errno == EINTR);
	if (size <= 0)
		return size ? -errno : -ECONNRESET;
	return (size_t)size >= offsetof(struct control_reply, latency) &&
			       reply->version == CONTROL_VERSION ?
		       0 :
		       -EPROTO;
}

/*
 * Sends the request, waits for the reply and prints the daemon's messages.
 * Returns 0 or a negative errno, and logs no error for that errno.
 */
static int call_daemon(struct daemon_call *call, struct control_reply *reply)
{
	/*
	 * The daemon logs to a memfd, since a write to our stderr could block
	 * it.
	 */
	int messages_fd __autoclose = memfd_create("messages", MFD_CLOEXEC);
	struct buf messages __autobuf = {};
	int err;

	if (messages_fd < 0)
		return -errno;
	err = exchange(call, messages_fd, reply);
	if (!lseek(messages_fd, 0, SEEK_SET) &&
	    !read_to_end(messages_fd, &messages))
		write_all(STDERR_FILENO, messages.data, messages.size);
	return err;
}

/* Times out after STATUS_TIMEOUT_S. Returns 0 or a negative errno. */
int daemon_get_status(const char *name, struct control_reply *reply)
{
	struct daemon_call call = { name,
				    { CONTROL_VERSION, CONTROL_STATUS },
				    .timeout_s = STATUS_TIMEOUT_S };

	return call_daemon(&call, reply);
}

/* Waits for the daemon to exit, prints its log and returns its exit status. */
int daemon_await_end(const char *name)
{
	int status;

	registry_wait(name);
	status = registry_collect(name);
	journals_replay(false);
	return status;
}

static int report_missing(const char *name)
{
	struct buf others __autobuf = {};
	struct strings names = {};
	char **other;

	registry_list(&names);
	vec_for_each(other, &names)
		buf_printf(&others, "%s%s", others.size ? " or " : "", *other);
	strings_free(&names);
	if (others.size)
		return fail(
			"there is no recording named '%s'; choose %s with --name",
			name, others.data);
	return fail(
		"there is no recording named '%s'; `ringtap start` makes one",
		name);
}

static int report_failure(const char *name, int err)
{
	enum entry_state state = registry_state(name);

	if (err == -EPROTO)
		return fail(
			"the recording named '%s' was started by another version of ringtap; `ringtap reset` ends it",
			name);
	if (state == ENTRY_NONE)
		return report_missing(name);
	if (state == ENTRY_ALIVE)
		return fail_with(
			err,
			"the recording named '%s' does not answer; it may be starting or ending",
			name);
	if (daemon_await_end(name) != EXIT_FAILURE)
		return fail("the recording named '%s' has ended", name);
	return -1;
}

/*
 * The pages of a file on tmpfs are charged to the writer's cgroup, so a large
 * snapshot could get the daemon OOM-killed. This process writes such a snapshot
 * instead.
 */
static bool is_too_large_for_daemon(const char *name,
				    const struct target *output)
{
	struct control_reply reply = {};

	return is_in_memory(output->dest.work_fd) &&
	       !daemon_get_status(name, &reply) &&
	       reply.status.buffer_size * sysconf(_SC_NPROCESSORS_ONLN) >
		       memory_free_for(reply.status.pid) / 4;
}

/* For another format than CTF, the daemon writes only a temporary trace. */
static struct ctf_variant variant_for(const struct destination *dest)
{
	struct ctf_style style = {};

	if (dest->format == ctf_format)
		ctf_style_set_variant(&style, &dest->options);
	return (struct ctf_variant){ style.is_version_2, style.is_compressed };
}

/*
 * For a write request, @output must have been through target_prepare(). For
 * other requests it is NULL. On failure, this logs an error and returns -1.
 */
int daemon_request(const char *name, enum control_op op,
		   const struct target *output, struct control_reply *reply)
{
	struct daemon_call call = {
		name, { CONTROL_VERSION, op, private_files_owner() }, output
	};
	int err;

	if (output) {
		snprintf(call.request.label, sizeof(call.request.label), "%s",
			 output->label);
		call.request.variant = variant_for(&output->dest);
		call.through_pipe = output->kind == TARGET_PIPE ||
				    is_too_large_for_daemon(name, output);
	}
	*reply = (struct control_reply){};
	err = call_daemon(&call, reply);

	/*
	 * A stop or end request succeeds if the daemon is already exiting or
	 * has exited.
	 */
	if (err && err != -EPROTO &&
	    (op == CONTROL_STOP || op == CONTROL_END) &&
	    registry_state(name) != ENTRY_NONE) {
		reply->status.state = STATE_ENDING;
		return 0;
	}
	if (err || reply->error)
		return err ? report_failure(name, err) : -1;
	return call.has_failed ? -1 : 0;
}

static int call_with_file(struct daemon_call *call)
{
	struct control_reply reply = {};
	int err = call_daemon(call, &reply);

	if (err)
		return report_failure(call->name, err);
	/* A daemon does not describe itself if it does not know the request. */
	if (reply.error && !reply.status.pid)
		return fail(
			"the recording named '%s' was started by an older ringtap, which can neither list nor change its events; start it again with this one",
			call->name);
	return reply.error;
}

static int open_request_file(void)
{
	int fd = memfd_create("events", MFD_CLOEXEC);

	return fd < 0 ? fail_with(errno, "cannot create a file in memory") : fd;
}

/* Passes on the requests and settings of `ringtap set`. */
int daemon_change(const char *name, const struct ftrace_config *change)
{
	int fd __autoclose = open_request_file();
	struct daemon_call call = { name,
				    { CONTROL_VERSION, CONTROL_SET,
				      .is_quiet = log_is_quiet() },
				    .file_fd = fd };

	if (!getcwd(call.request.label, sizeof(call.request.label)))
		*call.request.label = '\0';
	return fd < 0 || change_file_write(fd, change) ? -1 :
							 call_with_file(&call);
}

/* The caller must call recorded_events_free(), even after a failure. */
int daemon_list_events(const char *name, struct recorded_events *events)
{
	int fd __autoclose = open_request_file();
	struct daemon_call call = { name,
				    { CONTROL_VERSION, CONTROL_LIST_EVENTS },
				    .timeout_s = STATUS_TIMEOUT_S,
				    .file_fd = fd };

	*events = (struct recorded_events){};
	return fd < 0 || call_with_file(&call) ? -1 :
						 events_file_read(fd, events);
}

/* Ends a daemon that may be exiting already, so no reply is not an error. */
void daemon_end_if_running(const char *name)
{
	struct daemon_call call = { name, { CONTROL_VERSION, CONTROL_END } };
	struct control_reply reply;
	int err = call_daemon(&call, &reply);

	if (err == -EPROTO)
		report_failure(name, err);
	else
		daemon_await_end(name);
}
