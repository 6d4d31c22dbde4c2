// SPDX-License-Identifier: GPL-2.0-only
/* The daemon: runs a recording, and takes orders for it from a socket. */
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
/* It is in memory, and a fault may be reported for weeks. */
#define MAX_LOG_SIZE (256 * KIB)
/* A command sends its request straight after it connects. */
#define REQUEST_TIMEOUT_MS 5000

/**
 * struct server - the daemon
 * @bg: its recording
 * @listener: its socket
 * @entry_fd: its folder in the registry
 * @detachment: from whoever started it
 * @is_known: `start` has succeeded
 */
struct server {
	struct background bg;
	struct waiter listener;
	int entry_fd;
	struct detachment detachment;
	bool is_known;
};

static bool is_from_root(int client)
{
	socklen_t size = sizeof(struct ucred);
	struct ucred peer;

	return !getsockopt(client, SOL_SOCKET, SO_PEERCRED, &peer, &size) &&
	       !peer.uid;
}

/* Its messages go to whoever asked. */
static void obey(struct background *bg, const struct control_request *request,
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

	if (client < 0 || !is_from_root(client))
		return 0;
	poll(&(struct pollfd){ client, POLLIN }, 1, REQUEST_TIMEOUT_MS);
	if (control_receive(client, &request, fds))
		reply.error = -1;
	else
		obey(bg, &request, fds, &reply);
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
	server->is_known = true;
	if (session->options->in_foreground) {
		notify_service_manager();
		return 0;
	}
	log_fd = registry_open_log(server->entry_fd);
	if (detach_complete(&server->detachment, log_fd))
		return -1;
	log_bound(MAX_LOG_SIZE);
	return 0;
}

static int serve(struct server *server, struct target *target)
{
	struct session *session = &server->bg.session;
	int err;

	session->ending.request_fd =
		registry_make_early_requests(server->entry_fd);
	if (session->ending.request_fd < 0) {
		log_error(errno, "cannot make a FIFO in %s", RUN_DIR);
		return EXIT_FAILURE;
	}
	loop_add(&session->loop, &server->listener,
		 listen_at(session->options->name), serve_client);
	if (server->listener.fd < 0 || background_start(&server->bg, target))
		return EXIT_FAILURE;

	err = announce(server, target) ?: session_run(session);
	/* Why it has ended, and its summary, must stay. */
	log_unbound();
	close_fd(&server->listener.fd);
	return background_finish(&server->bg, err);
}

static bool has_more_to_tell(const struct server *server,
			     const struct record_options *options, int status)
{
	if (server->bg.is_ending)
		return true;
	return server->is_known && !options->in_foreground &&
	       (status || !options->is_flight);
}

/* Returns an exit status: in the caller soon, and in the daemon at its end. */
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

	/* The entry stays locked until the process, and all its work, is gone. */
	if (has_more_to_tell(&server, options, status))
		registry_note_exit(server.entry_fd, status);
	else
		registry_withdraw(options->name);
	return status;
}
