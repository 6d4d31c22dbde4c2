// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include "daemon/registry.h"
#include "ftrace/mount.h"
#include "util/dir.h"
#include "util/io.h"
#include "util/log.h"
#include "util/run_dir.h"

#define MAX_NAME_LENGTH 64
#define NAME_CHARACTERS \
	"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.-"
#define SOCKET_FILE "control"
#define EARLY_REQUESTS_FILE "orders"
#define LOG_FILE "log"
#define EXIT_FILE "exit"

/*
 * The name must also be valid as a file name, as a systemd instance name and as
 * a session name on a collector.
 */
int registry_check_name(const char *name)
{
	size_t length = strspn(name, NAME_CHARACTERS);

	if (!length || name[length] || length > MAX_NAME_LENGTH ||
	    strchr(".-", *name))
		return fail(
			"--name takes up to %d letters, digits and '_', with '.' or '-' after the first; not '%s'",
			MAX_NAME_LENGTH, name);
	return 0;
}

/* Turns any text that is not empty into a valid name. */
void registry_mend_name(char *name)
{
	char *at;

	name[strnlen(name, MAX_NAME_LENGTH)] = '\0';
	for (at = name; *at; at++)
		if (!strchr(NAME_CHARACTERS, *at) ||
		    (at == name && strchr(".-", *at)))
			*at = '_';
}

static int fail_for_folder(int err)
{
	char *cause __autofree = run_dir_explain(err);

	return fail("%s", cause);
}

/* Call this before using any entry. A user sees only their own recordings. */
int registry_check_access(void)
{
	int run_fd __autoclose = run_dir_lock(false);

	if (run_fd == -ENOENT && geteuid()) {
		/* A user who cannot trace has probably left out sudo. */
		if (tracefs_check_access())
			return -1;
		/* Otherwise another user could create it after this check. */
		run_fd = run_dir_lock(true);
	}
	return run_fd < 0 && run_fd != -ENOENT ? fail_for_folder(run_fd) : 0;
}

static char *entry_path(const char *name, const char *file)
{
	return xasprintf("%s/%s/%s", run_dir(), name, file);
}

struct sockaddr_un registry_address(const char *name)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };

	snprintf(address.sun_path, sizeof(address.sun_path),
		 "%s/%s/" SOCKET_FILE, run_dir(), name);
	return address;
}

static int open_entry(const char *name)
{
	char *path __autofree = entry_path(name, "");

	return open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
}

/*
 * The caller must hold run_dir_lock(). *@status is set only if the daemon
 * has written an exit status.
 */
static enum entry_state read_entry_state(const char *name, int *status)
{
	int fd __autoclose = open_entry(name);
	struct buf text __autobuf = {};

	if (fd < 0)
		return ENTRY_NONE;
	if (flock(fd, LOCK_SH | LOCK_NB))
		return ENTRY_ALIVE;
	if (read_file_at(fd, EXIT_FILE, &text))
		return ENTRY_KILLED;
	*status = (int)strtol(buf_text(&text), NULL, 10);
	return *status == EXIT_FAILURE ? ENTRY_FAILED : ENTRY_FINISHED;
}

static void remove_entry(const char *name)
{
	char *path __autofree = entry_path(name, "");

	remove_tree(path);
}

enum entry_state registry_state(const char *name)
{
	int run_fd __autoclose = run_dir_lock(false);
	int status;

	return run_fd < 0 ? ENTRY_NONE : read_entry_state(name, &status);
}

/* Creates and locks the entry for @name. Returns its descriptor, or -1. */
int registry_claim(const char *name)
{
	int run_fd __autoclose = run_dir_lock(true);
	char *socket_path __autofree = entry_path(name, SOCKET_FILE);
	enum entry_state state;
	int fd, status;

	if (run_fd < 0)
		return fail_for_folder(run_fd);
	if (!streq(registry_address(name).sun_path, socket_path))
		return fail(
			"%s is too long for a socket; shorten XDG_RUNTIME_DIR or --name",
			socket_path);
	state = read_entry_state(name, &status);
	if (state == ENTRY_ALIVE)
		return fail(
			"there is a recording named '%s' already; end it with `ringtap reset --name %s`, or choose another --name",
			name, name);
	if (state == ENTRY_KILLED || state == ENTRY_FAILED)
		warning("the earlier recording named '%s' %s; cleared its leftover state",
			name,
			state == ENTRY_KILLED ? "was killed" : "had failed");
	remove_entry(name);

	fd = mkdirat(run_fd, name, 0700) ? -1 : open_entry(name);
	if (fd < 0 || flock(fd, LOCK_EX | LOCK_NB)) {
		log_error(errno, "cannot create %s/%s", run_dir(), name);
		close_fd(&fd);
	}
	return fd;
}

/*
 * Creates the FIFO on which the daemon learns of a stop or end request even
 * while it cannot serve its socket. Returns the descriptor, or -1.
 */
int registry_make_early_requests(int entry_fd)
{
	/* With O_RDWR there is always a writer, so reads never see EOF. */
	return mkfifoat(entry_fd, EARLY_REQUESTS_FILE, 0600) ?:
		       openat(entry_fd, EARLY_REQUESTS_FILE,
			      O_RDWR | O_NONBLOCK | O_CLOEXEC);
}

int registry_open_early_requests(const char *name)
{
	char *path __autofree = entry_path(name, EARLY_REQUESTS_FILE);

	/*
	 * With O_RDWR there is always a reader, so a write cannot raise
	 * SIGPIPE. The open fails for an older daemon, which has no FIFO.
	 */
	return open(path, O_RDWR | O_NONBLOCK | O_CLOEXEC);
}

int registry_open_log(int entry_fd)
{
	return openat(entry_fd, LOG_FILE,
		      O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
}

/* The entry then stays until registry_collect() has reported it to the user. */
void registry_write_exit_status(int entry_fd, int status)
{
	int fd __autoclose = openat(entry_fd, EXIT_FILE,
				    O_WRONLY | O_CREAT | O_CLOEXEC, 0600);

	dprintf(fd, "%d\n", status);
}

/* Removes the entry of a daemon that has nothing to report to the user. */
void registry_remove(const char *name)
{
	int run_fd __autoclose = run_dir_lock(false);

	remove_entry(name);
}

void registry_list(struct strings *names)
{
	struct strings all = {};
	char **name;

	list_directory(AT_FDCWD, run_dir(), &all);
	vec_for_each(name, &all)
		if (**name != '.')
			strings_add(names, *name);
	strings_free(&all);
}

/* Blocks until the daemon has exited. */
void registry_wait(const char *name)
{
	int fd __autoclose = open_entry(name);

	while (fd >= 0 && flock(fd, LOCK_SH) && errno == EINTR)
		continue;
}

static void read_log(const char *name, struct buf *log)
{
	char *path __autofree = entry_path(name, LOG_FILE);

	read_file_at(AT_FDCWD, path, log);
}

/*
 * Prints the log of a daemon that has exited, removes its entry, and returns
 * its exit status.
 */
int registry_collect(const char *name)
{
	int run_fd = run_dir_lock(false), status = EXIT_SUCCESS;
	enum entry_state state = read_entry_state(name, &status);
	struct buf log __autobuf = {};

	if (state > ENTRY_ALIVE) {
		read_log(name, &log);
		remove_entry(name);
	}
	close_fd(&run_fd);

	write_all(STDERR_FILENO, log.data, log.size);
	if (state != ENTRY_KILLED)
		return status;
	log_error(
		0,
		"the recording named '%s' was killed; if it had an output, run `ringtap repair` on it",
		name);
	return EXIT_FAILURE;
}
