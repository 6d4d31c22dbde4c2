// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>

#include "util/io.h"
#include "util/program.h"

/* popen() is not used, as it runs a shell with the caller's environment. */
int run_program(const char *const argv[], struct buf *output)
{
	static char *const environment[] = {
		"LC_ALL=C", "PATH=/usr/sbin:/usr/bin:/sbin:/bin", NULL
	};
	posix_spawn_file_actions_t actions;
	int ends[2], status, err;
	pid_t pid;

	if (pipe2(ends, O_CLOEXEC))
		return -errno;
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
	posix_spawn_file_actions_adddup2(&actions, ends[1], STDERR_FILENO);
	err = posix_spawn(&pid, argv[0], &actions, NULL, (char *const *)argv,
			  environment);
	posix_spawn_file_actions_destroy(&actions);
	close(ends[1]);
	if (!err)
		read_to_end(ends[0], output);
	close(ends[0]);

	if (err)
		return -err;
	if (waitpid(pid, &status, 0) < 0)
		return -errno;
	return WIFEXITED(status) ? WEXITSTATUS(status) : -EINTR;
}
