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
#include "util/log.h"
#include "util/run_dir.h"
#include "util/units.h"
#include "util/user.h"

#define JOURNAL_DIR ".undo"
/* A journal with this suffix belongs to -k or `set`. Only `ringtap reset` replays it. */
#define KEPT_SUFFIX ".kept"
/* A user can block the replay of their journals, so root waits only this long. */
#define USER_REPLAY_MS 30000

/* The exit status of the child that replays a user's journals. */
enum {
	REPLAY_FAILED,
	REPLAY_DONE,
	REPLAY_NOT_NEEDED
};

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
	int fd __autoclose = open(path, O_RDONLY | O_NONBLOCK | O_NOFOLLOW |
						O_CLOEXEC);
	struct buf text __autobuf = {};

	if (fd < 0 || is_in_use(fd, NULL) || read_to_end(fd, &text))
		return false;
	if (text.size && !undo_replay(&text))
		return false;
	unlink(path);
	return true;
}

/* Adds the paths of the caller's journals to @paths, oldest first. */
static void list_journals(int run_fd, struct strings *paths)
{
	struct strings names = {};
	char **name;

	if (run_fd >= 0)
		list_directory(run_fd, JOURNAL_DIR, &names);
	vec_for_each(name, &names)
		vec_push(paths,
			 xasprintf("%s/" JOURNAL_DIR "/%s", run_dir(), *name));
	strings_free(&names);
}

static void wait_for_exit(pid_t pid, int timeout_ms)
{
	int fd __autoclose = (int)syscall(SYS_pidfd_open, pid, 0);

	if (fd >= 0)
		poll(&(struct pollfd){ fd, POLLIN }, 1, timeout_ms);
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
	/*
	 * A dying process releases the journal's lock before the locks on its
	 * probes, so wait until it has exited completely.
	 */
	wait_for_exit(recorder, -1);
	if (run_dir_lock(false) >= 0)
		replay(path);
	leftovers_clear(false);
	_exit(EXIT_SUCCESS);
}

/* Returns 0 or a negative errno. */
static int create(struct journal *journal)
{
	int run_fd __autoclose = run_dir_lock(true);

	if (run_fd < 0)
		return run_fd;
	if (mkdirat(run_fd, JOURNAL_DIR, 0700) && errno != EEXIST)
		return -errno;
	/* Start the name with the time, so that journals sort by age. */
	journal->path = xasprintf("%s/" JOURNAL_DIR "/%llu-%d", run_dir(),
				  kernel_clock_ns(CLOCK_MONOTONIC), getpid());
	journal->fd = open(journal->path,
			   O_WRONLY | O_CREAT | O_EXCL | O_APPEND | O_CLOEXEC,
			   0600);
	if (journal->fd < 0 || lock(journal->fd, F_SETLK, F_WRLCK, NULL) < 0)
		return -errno;
	return 0;
}

/*
 * Creates the journal and forks the guard process. If that fails, the recording
 * continues without them. Root needs no warning if /run is read-only, as in some
 * containers, because it still has the journal's copy.
 */
void journal_open(struct journal *journal)
{
	pid_t recorder = getpid();
	int err;

	*journal = (struct journal){ .fd = -1 };
	err = create(journal);
	if (err) {
		char *cause __autofree = run_dir_explain(err);

		if (geteuid() || err == -EPERM || err == -EACCES)
			warning("nothing will restore tracefs if this recording is killed: %s",
				cause);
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

/* Returns true if one of the caller's kept journals has a step for a path that starts so. */
bool kept_journals_have(const char *start)
{
	int run_fd __autoclose = run_dir_lock(false);
	struct strings paths = {};
	bool is_found = false;
	char **path;

	list_journals(run_fd, &paths);
	vec_for_each(path, &paths) {
		struct buf text __autobuf = {};

		is_found = is_found || (strstr(basename(*path), KEPT_SUFFIX) &&
					!read_file_at(AT_FDCWD, *path, &text) &&
					memmem(buf_text(&text), text.size,
					       start, strlen(start)));
	}
	strings_free(&paths);
	return is_found;
}

static unsigned int replay_own(bool kept_too)
{
	int run_fd __autoclose = run_dir_lock(false);
	struct strings paths = {};
	unsigned int count = 0;
	size_t i;

	list_journals(run_fd, &paths);
	for (i = paths.count; i--;)
		if (kept_too || !strstr(basename(paths.items[i]), KEPT_SUFFIX))
			count += replay(paths.items[i]);
	strings_free(&paths);
	return count;
}

/*
 * Replays the journals in a user's runtime folder. That user can write anything
 * into them, so a child does this with only that user's rights, and without
 * root's terminal. Returns whether there were any.
 */
static bool replay_as_owner(const char *folder)
{
	char *journals __autofree = xasprintf("%s/" JOURNAL_DIR, folder);
	const struct passwd *account;
	struct stat status;
	int result = 0;
	pid_t child;

	if (lstat(folder, &status) || !status.st_uid ||
	    access(journals, F_OK) || is_empty_directory(journals))
		return false;
	account = getpwuid(status.st_uid);
	child = account ? fork() : -1;
	if (!child) {
		if (setsid() < 0 || user_become(account))
			_exit(REPLAY_FAILED);
		run_dir_set(folder);
		_exit(replay_own(true) ? REPLAY_DONE : REPLAY_NOT_NEEDED);
	}
	if (child > 0) {
		wait_for_exit(child, USER_REPLAY_MS);
		kill(child, SIGKILL);
		waitpid(child, &result, 0);
	}
	result = WIFEXITED(result) ? WEXITSTATUS(result) : REPLAY_FAILED;
	if (result == REPLAY_FAILED)
		warning("cannot act as the owner of %s, who must run `ringtap reset` to undo its journals",
			folder);
	return result == REPLAY_DONE;
}

static unsigned int replay_for_users(void)
{
	struct strings folders = {};
	unsigned int count = 0;
	char **folder;

	run_dirs_of_users(&folders);
	vec_for_each(folder, &folders)
		count += replay_as_owner(*folder);
	strings_free(&folders);
	return count;
}

/*
 * Undoes the changes that the caller's dead recorders left behind. If root passes
 * @kept_too, this covers the recorders of all users. Returns 0 if there were
 * none. Does nothing while the caller has a journal open: closing any descriptor
 * of that file, as this function would, releases the caller's POSIX lock.
 */
unsigned int journals_replay(bool kept_too)
{
	unsigned int count;

	if (nr_open_journals)
		return 0;
	count = replay_own(kept_too);
	if (kept_too && !geteuid())
		count += replay_for_users();
	return count + leftovers_clear(kept_too);
}

/*
 * Sends SIGTERM to each running recorder of this user, and waits until it has
 * restored tracefs. Returns the number of recorders.
 */
unsigned int journals_stop_recorders(void)
{
	int run_fd = run_dir_lock(false);
	struct strings paths = {};
	unsigned int count = 0;
	char **path;

	list_journals(run_fd, &paths);
	/* A daemon needs this lock to exit. */
	close_fd(&run_fd);
	vec_for_each(path, &paths) {
		int fd __autoclose = open(*path, O_RDONLY | O_CLOEXEC);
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
	strings_free(&paths);
	return count;
}
