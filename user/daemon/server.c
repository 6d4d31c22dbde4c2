// SPDX-License-Identifier: GPL-2.0-only
/* The daemon: runs a recording, and serves requests on its control socket. */
#include <errno.h>
#include <fcntl.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include "daemon/background.h"
#include "daemon/detach.h"
#include "daemon/registry.h"
#include "daemon/server.h"
#include "record/summary.h"
#include "util/log.h"
#include "util/run_dir.h"

#define BACKLOG 64
/* The log needs a limit: it is on tmpfs, and warnings may repeat for weeks. */
#define MAX_LOG_SIZE (256 * KIB)
/* A client sends its request right after it connects. */
#define REQUEST_TIMEOUT_MS 5000

/**
 * struct server - the daemon
 * @bg: the recording
 * @listener: waits for clients on the control socket
 * @entry_fd: the daemon's locked directory in the registry
 * @detachment: the link to the parent process, until setup is done
 * @has_started: the recording has started, and that has been reported
 */
struct server {
	struct background bg;
	struct waiter listener;
	int entry_fd;
	struct detachment detachment;
	bool has_started;
};

static bool is_from_same_user(int client)
{
	socklen_t size = sizeof(struct ucred);
	struct ucred peer;

	return !getsockopt(client, SOL_SOCKET, SO_PEERCRED, &peer, &size) &&
	       peer.uid == geteuid();
}

/* Redirects stderr meanwhile, so that the client gets the messages. */
static void handle_request(struct background *bg,
			   const struct control_request *request,
			   const int *fds, struct control_reply *reply)
{
	int own_fd __autoclose = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0);

	if (own_fd >= 0)
		dup2(fds[CONTROL_MESSAGES], STDERR_FILENO);
	background_handle(bg, request, fds[CONTROL_OUTPUT], reply);
	dup2(own_fd, STDERR_FILENO);
}

static int serve_client(struct waiter *listener)
{
	struct background *bg =
		&container_of(listener, struct server, listener)->bg;
	int client __autoclose = accept4(listener->fd, NULL, NULL,
					 SOCK_CLOEXEC);
	struct control_reply reply = { .version = CONTROL_VERSION };
	struct control_request request;
	int fds[NR_CONTROL_FDS], i;

	if (client < 0 || !is_from_same_user(client))
		return 0;
	poll(&(struct pollfd){ client, POLLIN }, 1, REQUEST_TIMEOUT_MS);
	if (control_receive(client, &request, fds))
		reply.error = -1;
	else
		handle_request(bg, &request, fds, &reply);
	for (i = 0; i < NR_CONTROL_FDS; i++)
		close_fd(&fds[i]);

	send(client, &reply, sizeof(reply), MSG_NOSIGNAL | MSG_DONTWAIT);
	return bg->has_failed ? -1 : bg->is_ending;
}

static int listen_at(const char *name)
{
	const struct sockaddr_un address = registry_address(name);
	int fd = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_NONBLOCK | SOCK_CLOEXEC,
			0);

	if (fd < 0 ||
	    bind(fd, (const struct sockaddr *)&address, sizeof(address)) ||
	    chmod(address.sun_path, 0600) || listen(fd, BACKLOG)) {
		log_error(errno, "cannot listen at %s", address.sun_path);
		close_fd(&fd);
	}
	return fd;
}

static int announce(struct server *server, const struct target *target)
{
	const struct session *session = &server->bg.session;
	int log_fd __autoclose = -1;

	summary_print_start(session,
			    session->options->is_flight ? NULL : target->label);
	server->has_started = true;
	if (session->options->in_foreground) {
		notify_service_manager();
		return 0;
	}
	log_fd = registry_open_log(server->entry_fd);
	if (detach_complete(&server->detachment, log_fd))
		return -1;
	log_set_size_limit(MAX_LOG_SIZE);
	return 0;
}

static int serve(struct server *server, struct target *target)
{
	struct session *session = &server->bg.session;
	int err;

	session->ending.request_fd =
		registry_make_early_requests(server->entry_fd);
	if (session->ending.request_fd < 0) {
		log_error(errno, "cannot create a FIFO in %s", run_dir());
		return EXIT_FAILURE;
	}
	loop_add(&session->loop, &server->listener,
		 listen_at(session->options->name), serve_client);
	if (server->listener.fd < 0 || background_start(&server->bg, target))
		return EXIT_FAILURE;

	err = announce(server, target) ?: session_run(session);
	/* Lift the size limit, so the final error and summary are logged. */
	log_clear_size_limit();
	close_fd(&server->listener.fd);
	return background_finish(&server->bg, err);
}

/*
 * The entry must stay if a client is waiting for the exit status, or if the log
 * has an error or a summary that the user has not seen.
 */
static bool must_keep_entry(const struct server *server,
			    const struct record_options *options, int status)
{
	if (server->bg.is_ending)
		return true;
	return server->has_started && !options->in_foreground &&
	       (status || !options->is_flight);
}

/*
 * Returns an exit status in both processes: in the parent once the daemon has
 * started, and in the daemon once the recording has ended.
 */
int daemon_run(struct record_options *options, struct target *target)
{
	struct server server = { .listener.fd = -1, .detachment.ready_fd = -1 };
	int status = options->in_foreground ? -1 :
					      detach_begin(&server.detachment);

	if (status >= 0)
		return status;
	server.entry_fd = registry_claim(options->name);
	if (server.entry_fd < 0)
		return EXIT_FAILURE;

	status = session_init(&server.bg.session, options) ?
			 EXIT_FAILURE :
			 serve(&server, target);
	close_fd(&server.listener.fd);
	session_free(&server.bg.session);

	/*
	 * Leave entry_fd open. The lock is then released only when the process
	 * exits, after all its cleanup.
	 */
	if (must_keep_entry(&server, options, status))
		registry_write_exit_status(server.entry_fd, status);
	else
		registry_remove(options->name);
	return status;
}
