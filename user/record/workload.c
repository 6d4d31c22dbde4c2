// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "record/workload.h"
#include "util/io.h"
#include "util/log.h"
#include "util/user.h"

#define GRACE_STEPS 100
#define GRACE_STEP_US 10000

/* This check makes a mistyped command fail before anything is set up. */
static bool exists_in_path(const char *name)
{
	struct strings folders = {};
	const char *search = getenv("PATH") ?: "/bin:/usr/bin";
	/* An empty entry in PATH means the current directory. */
	bool found = *name && (*search == ':' || strstr(search, "::")) &&
		     !access(name, F_OK);
	char **folder;

	if (strchr(name, '/'))
		return !access(name, F_OK);
	strings_split(&folders, search, ":");
	vec_for_each(folder, &folders) {
		char *path __autofree = xasprintf("%s/%s", *folder, name);

		found = found || (*name && !access(path, F_OK));
	}
	strings_free(&folders);
	return found;
}

static int switch_user(const struct passwd *user)
{
	if (!geteuid() && user_become(user))
		return -1;
	return setenv("HOME", user->pw_dir, 1) ||
	       setenv("USER", user->pw_name, 1) ||
	       setenv("LOGNAME", user->pw_name, 1);
}

static __attribute__((noreturn)) void run_child(int socket, char **argv,
						const struct passwd *user)
{
	int error = user && switch_user(user) ? errno : 0;
	char go;

	/*
	 * Set the name before tracing starts: some analyses keep the first name
	 * that they see for a task.
	 */
	prctl(PR_SET_NAME, basename(argv[0]));
	if (send(socket, "", 1, MSG_NOSIGNAL) != 1 || read(socket, &go, 1) != 1)
		_exit(EXIT_FAILURE);
	if (!error) {
		execvp(argv[0], argv);
		error = errno;
	}
	write_all(socket, &error, sizeof(error));
	_exit(EXIT_FAILURE);
}

/*
 * Forks the command's process, which waits for workload_launch(). Call this
 * early: -F needs the pid during setup, and the child must not inherit the
 * recorder's locks, devices or signal mask. With @uses_stderr, the command's output
 * goes to standard error.
 */
int workload_prepare(struct workload *workload, char **argv, const char *user,
		     bool uses_stderr)
{
	const struct passwd *account = user ? getpwnam(user) : NULL;
	int ends[2];
	char is_named;

	if (user && !account)
		return fail("there is no user '%s'", user);
	if (account && geteuid() && account->pw_uid != geteuid())
		return fail("--user %s needs root: run this with sudo", user);
	if (!exists_in_path(argv[0]))
		return fail("cannot run '%s': command not found", argv[0]);
	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
		return fail_with(errno, "cannot run '%s'", argv[0]);

	*workload = (struct workload){ .argv = argv,
				       .pid = fork(),
				       .socket = ends[0] };
	if (!workload->pid) {
		close(ends[0]);
		if (uses_stderr)
			dup2(STDERR_FILENO, STDOUT_FILENO);
		run_child(ends[1], argv, account);
	}
	if (workload->pid < 0) {
		log_error(errno, "cannot run '%s'", argv[0]);
		workload->pid = 0;
		close_fd(&workload->socket);
	}
	close(ends[1]);
	if (!workload->pid)
		return -1;
	return read(workload->socket, &is_named, 1) == 1 ?
		       0 :
		       fail("cannot run '%s': its process has died", argv[0]);
}

int workload_launch(struct workload *workload)
{
	int error = 0;

	/* The socket is close-on-exec, so a successful exec reads as EOF. */
	if (send(workload->socket, "", 1, MSG_NOSIGNAL) != 1 ||
	    read(workload->socket, &error, sizeof(error)) < 0)
		error = errno;
	close_fd(&workload->socket);
	workload->launched = !error;
	return error ? fail_with(error, "cannot run '%s'", workload->argv[0]) :
		       0;
}

bool workload_has_ended(struct workload *workload)
{
	if (workload->pid && waitpid(workload->pid, &workload->status, WNOHANG))
		workload->pid = 0;
	return !workload->pid;
}

/*
 * Sends SIGTERM to a command that is still running, unless the terminal has
 * interrupted it already. Then waits up to a second for it to exit.
 */
void workload_end(struct workload *workload, bool was_interrupted)
{
	int step;

	if (!workload->pid)
		return;
	close_fd(&workload->socket);
	if (workload->launched && !was_interrupted)
		kill(workload->pid, SIGTERM);
	for (step = 0; step < GRACE_STEPS && !workload_has_ended(workload);
	     step++)
		usleep(GRACE_STEP_US);
}
