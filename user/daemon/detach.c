// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>

#include "daemon/detach.h"
#include "util/io.h"
#include "util/log.h"

#define READY_FD (STDERR_FILENO + 1)

static int wait_for_child(pid_t child, int ready_fd)
{
	int status = 0;
	char byte;

	if (read(ready_fd, &byte, 1) == 1)
		return EXIT_SUCCESS;
	if (waitpid(child, &status, 0) < 0)
		return EXIT_FAILURE;
	if (WIFEXITED(status))
		return WEXITSTATUS(status);
	log_error(0, "the recorder was ended by signal %d (%s)",
		  WTERMSIG(status), strsignal(WTERMSIG(status)));
	return EXIT_FAILURE;
}

/*
 * Forks the daemon. In the child, this returns -1, and standard error stays
 * open for errors during setup. In the parent, it waits until the child is
 * ready or has exited, and returns the exit status for `ringtap start`.
 */
int detach_begin(struct detachment *detachment)
{
	int ends[2], status;
	pid_t child;

	child = pipe2(ends, O_CLOEXEC) ? -1 : fork();
	if (child < 0) {
		log_error(errno, "cannot start a daemon");
		return EXIT_FAILURE;
	}
	if (child) {
		close(ends[1]);
		status = wait_for_child(child, ends[0]);
		close(ends[0]);
		return status;
	}

	setsid();
	/*
	 * Close the inherited descriptors. They may be pipes on which another
	 * process waits for EOF.
	 */
	dup3(ends[1], READY_FD, O_CLOEXEC);
	closefrom(READY_FD + 1);
	detachment->ready_fd = READY_FD;
	return -1;
}

/*
 * Redirects standard error to @log_fd, and lets the parent exit. Fails if the
 * parent was interrupted, since the user would not know that the daemon runs.
 */
int detach_complete(struct detachment *detachment, int log_fd)
{
	int null_fd __autoclose = open("/dev/null", O_RDWR | O_CLOEXEC);
	int err;

	if (log_fd < 0 || null_fd < 0 || chdir("/"))
		return fail_with(errno, "cannot start a daemon");
	dup2(null_fd, STDIN_FILENO);
	dup2(null_fd, STDOUT_FILENO);
	dup2(log_fd, STDERR_FILENO);
	err = write_all(detachment->ready_fd, "", 1);
	close_fd(&detachment->ready_fd);
	return err ? fail("`ringtap start` was interrupted") : 0;
}

/* Reports readiness to systemd, for a service with Type=notify. */
void notify_service_manager(void)
{
	static const char ready[] = "READY=1";
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	const char *path = getenv("NOTIFY_SOCKET");
	int fd __autoclose = -1;

	if (!path || strlen(path) >= sizeof(address.sun_path))
		return;
	memcpy(address.sun_path, path, strlen(path));
	if (*path == '@')
		address.sun_path[0] = '\0';
	fd = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
	sendto(fd, ready, strlen(ready), MSG_NOSIGNAL,
	       (struct sockaddr *)&address,
	       offsetof(struct sockaddr_un, sun_path) + strlen(path));
}
