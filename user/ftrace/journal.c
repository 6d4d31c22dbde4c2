// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>

#include "ftrace/clock.h"
#include "ftrace/journal.h"
#include "ftrace/leftovers.h"
#include "util/dir.h"
#include "util/io.h"
#include "util/run_dir.h"
#include "util/units.h"

#define JOURNAL_DIR RUN_DIR "/.undo"
/* A journal with this suffix belongs to -k. Only `ringtap reset` replays it. */
#define KEPT_SUFFIX ".kept"

/* A recording of several instances has a journal for each. */
static unsigned int nr_open_journals;

/*
 * Uses a POSIX lock. Unlike with flock(), its owner can be queried, and a child
 * process does not inherit it. Returns -1 on failure, or else the lock type.
 */
static int lock(int fd, int command, short type, pid_t *owner)
{
	struct flock range = { .l_type = type };
	int ret;

	do
		ret = fcntl(fd, command, &range);
	while (ret && errno == EINTR);
	if (owner)
		*owner = range.l_pid;
	return ret ?: range.l_type;
}

/* Sets @owner to 0 if the lock's owner is in another pid namespace. */
static bool is_in_use(int fd, pid_t *owner)
{
	return lock(fd, F_GETLK, F_RDLCK, owner) != F_UNLCK;
}

/*
 * Undoes and deletes a journal, unless its recorder is still running. The
 * caller must hold run_dir_lock().
 */
static bool replay(const char *path)
{
	int fd __autoclose = open(path, O_RDONLY | O_CLOEXEC);
	struct buf text __autobuf = {};

	if (fd < 0 || is_in_use(fd, NULL) || read_to_end(fd, &text))
		return false;
	if (text.size)
		undo_replay(&text);
	unlink(path);
	return true;
}

/*
 * A dying process releases the journal's lock before the locks on its probes,
 * so wait until it has exited completely.
 */
static void wait_for_exit(pid_t pid)
{
	struct pollfd process = { (int)syscall(SYS_pidfd_open, pid, 0),
				  POLLIN };

	if (process.fd >= 0)
		poll(&process, 1, -1);
}

/*
 * The guard process waits until the recorder's lock on the journal is released,
 * and then undoes the journal. A recorder that exits normally kills the guard
 * first.
 */
static __attribute__((noreturn)) void run_guard(const char *path,
						pid_t recorder)
{
	sigset_t all;
	int fd;

	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, NULL);
	setsid();
	prctl(PR_SET_NAME, "ringtap-guard");
	/*
	 * Close all inherited files, so that the guard holds no pipe or lock
	 * open.
	 */
	closefrom(0);
	for (fd = 0; fd <= STDERR_FILENO; fd++)
		open("/dev/null", O_RDWR);

	fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0 || chdir("/") || lock(fd, F_SETLKW, F_RDLCK, NULL) < 0)
		_exit(EXIT_FAILURE);
	wait_for_exit(recorder);
	if (run_dir_lock(false) >= 0)
		replay(path);
	leftovers_clear(false);
	_exit(EXIT_SUCCESS);
}

static bool create(struct journal *journal)
{
	int run_fd __autoclose = run_dir_lock(true);

	if (run_fd < 0 || (mkdir(JOURNAL_DIR, 0700) && errno != EEXIST))
		return false;
	/* Start the name with the time, so that journals sort by age. */
	journal->path = xasprintf(JOURNAL_DIR "/%llu-%d",
				  kernel_clock_ns(CLOCK_MONOTONIC), getpid());
	journal->fd = open(journal->path,
			   O_WRONLY | O_CREAT | O_EXCL | O_APPEND | O_CLOEXEC,
			   0600);
	return journal->fd >= 0 &&
	       lock(journal->fd, F_SETLK, F_WRLCK, NULL) >= 0;
}

/*
 * Creates the journal and forks the guard process. If that fails, the recording
 * continues without them.
 */
void journal_open(struct journal *journal)
{
	pid_t recorder = getpid();

	*journal = (struct journal){ .fd = -1 };
	if (!create(journal)) {
		journal_close(journal, false);
		return;
	}

	nr_open_journals++;
	journal->guard = fork();
	if (!journal->guard)
		run_guard(journal->path, recorder);
}

void journal_close(struct journal *journal, bool keep)
{
	if (!journal->path)
		return;

	if (keep) {
		char *kept __autofree = xasprintf("%s" KEPT_SUFFIX,
						  journal->path);

		rename(journal->path, kept);
	}
	unlink(journal->path);
	nr_open_journals -= !!journal->guard;
	if (journal->guard > 0 && !kill(journal->guard, SIGKILL))
		waitpid(journal->guard, NULL, 0);
	close_fd(&journal->fd);
	free(journal->path);
	*journal = (struct journal){ .fd = -1 };
}

/*
 * Undoes the changes that dead recorders left behind. Returns 0 if there were
 * none. Does nothing while the caller has a journal open: closing any descriptor
 * of that file, as this function would, releases the caller's POSIX lock.
 */
unsigned int journals_replay(bool kept_too)
{
	int run_fd __autoclose = run_dir_lock(false);
	struct strings names = {};
	unsigned int count = 0;
	size_t i;

	if (nr_open_journals)
		return 0;
	if (run_fd >= 0)
		list_directory(AT_FDCWD, JOURNAL_DIR, &names);
	for (i = names.count; i--;) {
		char *path __autofree = xasprintf(JOURNAL_DIR "/%s",
						  names.items[i]);

		if (kept_too || !strstr(path, KEPT_SUFFIX))
			count += replay(path);
	}
	strings_free(&names);
	return count + leftovers_clear(kept_too);
}

/*
 * Sends SIGTERM to each running recorder, and waits until it has restored
 * tracefs. Returns the number of recorders.
 */
unsigned int journals_stop_recorders(void)
{
	struct strings names = {};
	unsigned int count = 0;
	char **name;

	list_directory(AT_FDCWD, JOURNAL_DIR, &names);
	vec_for_each(name, &names) {
		char *path __autofree = xasprintf(JOURNAL_DIR "/%s", *name);
		int fd __autoclose = open(path, O_RDONLY | O_CLOEXEC);
		pid_t owner = 0;

		/*
		 * Use sigqueue(): a recorder does not treat a queued signal as
		 * a second Ctrl-C.
		 */
		if (fd < 0 || !is_in_use(fd, &owner) || owner <= 0 ||
		    sigqueue(owner, SIGTERM, (union sigval){}))
			continue;
		kill(owner, SIGCONT);
		lock(fd, F_SETLKW, F_RDLCK, NULL);
		count++;
	}
	strings_free(&names);
	return count;
}
