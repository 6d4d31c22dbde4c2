// SPDX-License-Identifier: GPL-2.0-only
/* Creates, locks and releases ftrace instances. */
#include <errno.h>
#include <pthread.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <tracefs.h>

#include "ftrace/instance.h"
#include "ftrace/mount.h"
#include "ftrace/permission.h"
#include "util/io.h"
#include "util/log.h"
#include "util/user.h"

#define PRIVATE_PREFIX "ringtap-"
#define KEPT_PREFIX "ringtap-kept-"

static struct instance top;

static void init_name(struct instance *instance, const char *name)
{
	*instance = (struct instance){ .name = xstrdup(name), .lock_fd = -1 };
	instance->path = *name ? tracefs_path("instances/%s", name) :
				 xstrdup(tracefs_tracing_dir() ?: "");
}

/*
 * libtracefs accepts a NULL handle for the top instance, but a real one is
 * faster. With NULL, tracefs_file_exists() parses /proc/mounts at each call,
 * and other functions make an extra stat().
 */
static bool alloc_handle(struct instance *instance)
{
	instance->handle = tracefs_instance_alloc(
		NULL, *instance->name ? instance->name : NULL);
	return instance->handle;
}

/*
 * Gives access to the files of an existing instance, without locking it. An
 * empty @name is the top instance. Returns false if the instance does not
 * exist; otherwise the caller must call instance_close().
 */
bool instance_find(struct instance *instance, const char *name)
{
	init_name(instance, name);
	if (alloc_handle(instance))
		return true;
	instance_close(instance);
	return false;
}

static void init_top(void)
{
	init_name(&top, "");
	alloc_handle(&top);
}

/*
 * Returns the top instance, not locked and with no undo log. Any thread may
 * call this. The first call mounts tracefs if necessary.
 */
const struct instance *top_instance(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, init_top);
	return &top;
}

static int create(struct instance *instance)
{
	struct tracefs_instance *handle;
	int err;

	if (!may_make_instances())
		return fail(
			"there is no instance %s, and this user could not write to a new one; use sudo, or see `ringtap doctor`",
			instance->path);
	undo_add(instance->log, instance->path, NULL, WRITE_REPLACE);
	handle = tracefs_instance_create(instance->name);
	err = handle ? 0 : errno;
	instance->is_new = handle && tracefs_instance_is_new(handle);
	tracefs_instance_free(handle);
	if (!instance->is_new)
		undo_cancel_last(instance->log);
	return err ? fail_with(err, "cannot create the ftrace instance %s",
			       instance->path) :
		     0;
}

static int fail_for_user(const struct instance *instance, uid_t user)
{
	char *name __autofree = user_name(user);

	return fail("another ringtap is recording in %s, for the user %s",
		    instance->path, name);
}

/* Fails if @instance has the recording of another user, unless the caller is root. */
int instance_check_user(const struct instance *instance)
{
	uid_t user;

	if (geteuid() && mark_find_other_user(instance->path, &user))
		return fail_for_user(instance, user);
	return mark_is_foreign(instance->path) ?
		       fail("%s belongs to the ringtap of another user",
			    instance->path) :
		       0;
}

/* Keeps other recordings out until instance_close(). The caller must hold marks_lock(). */
int instance_lock(struct instance *instance)
{
	uid_t user;

	if (instance_check_user(instance))
		return -1;
	instance->lock_fd = mark_lock_dir(instance->path, LOCK_EX | LOCK_NB);
	if (instance->lock_fd >= 0) {
		mark_set_user(instance->lock_fd);
		return 0;
	}
	if (instance->lock_fd != -EWOULDBLOCK)
		return fail_with(instance->lock_fd, "cannot open %s",
				 instance->path);
	if (mark_find_other_user(instance->path, &user))
		return fail_for_user(instance, user);
	return fail("another ringtap is recording in %s%s", instance->path,
		    may_make_instances() ?
			    "" :
			    ", and this user can make no other instance");
}

/* The caller must hold marks_lock(). */
static int open_named(struct instance *instance, struct undo_log *log,
		      const char *name)
{
	init_name(instance, name);
	instance->log = log;
	if (*name && !tracefs_instance_exists(name) && create(instance))
		return -1;
	if (instance_lock(instance)) {
		if (instance->is_new && instance->lock_fd == -EWOULDBLOCK)
			undo_cancel_last(log);
		return -1;
	}
	if (instance->is_new)
		mark_set(instance->lock_fd, MARK_TEMPORARY);
	if (!alloc_handle(instance))
		return fail_with(errno, "cannot open %s", instance->path);
	return 0;
}

/* A new instance is open to the owner and the group of tracefs. */
static void shut_out_others(const struct instance *instance)
{
	int fd = instance->lock_fd;
	struct stat status;

	if (fchown(fd, geteuid(), -1) || fstat(fd, &status) ||
	    fchmod(fd, status.st_mode & ~(S_IRWXG | S_IRWXO)))
		warning("cannot keep other users out of %s: %s", instance->path,
			strerror(errno));
}

/*
 * Opens and locks an instance, and creates it if it does not exist. An empty
 * @name is the top instance. Call instance_close() even after a failure.
 */
int instance_open_named(struct instance *instance, struct undo_log *log,
			const char *name)
{
	int lock_fd __autoclose = marks_lock();

	if (open_named(instance, log, name))
		return -1;
	/* Root may name an instance so that users' programs can write markers to it. */
	if (instance->is_new && geteuid())
		shut_out_others(instance);
	return 0;
}

/*
 * Creates and locks an instance with an unused name, which no other user can
 * enter. If @keep is set, the name shows that the instance is to outlive the
 * recording (-k).
 */
int instance_open_private(struct instance *instance, struct undo_log *log,
			  bool keep)
{
	unsigned int number = getpid();
	char *name __autofree = NULL;
	int lock_fd __autoclose = marks_lock();

	/* A ringtap in another pid namespace may have the same pid. */
	do {
		free(name);
		name = xasprintf("%s%u", keep ? KEPT_PREFIX : PRIVATE_PREFIX,
				 number++);
	} while (tracefs_instance_exists(name));
	if (open_named(instance, log, name))
		return -1;
	shut_out_others(instance);
	return 0;
}

/* Keeps the instance and its settings until `ringtap reset` removes them. */
void instance_keep(const struct instance *instance)
{
	if (!instance->name)
		return;
	undo_forget(instance->log);
	if (instance->is_new)
		mark_set(instance->lock_fd, MARK_KEPT);
}

static bool is_numbered(const char *name, const char *prefix)
{
	const char *number = name + strlen(prefix);

	return starts_with(name, prefix) && *number &&
	       !number[strspn(number, "0123456789")];
}

/*
 * If the directory has no mark, the instance's name decides. An older ringtap
 * sets no mark, and a recorder may be killed before it sets the mark. The name
 * does not tell whose instance it is, so only root goes by it.
 */
enum mark instance_mark(const struct instance *instance)
{
	enum mark mark = mark_of(instance->path);

	if (mark != MARK_NONE || geteuid())
		return mark;
	if (is_numbered(instance->name, KEPT_PREFIX))
		return MARK_KEPT;
	return is_numbered(instance->name, PRIVATE_PREFIX) ||
			       is_numbered(instance->name, TRIAL_PREFIX) ||
			       is_numbered(instance->name,
					   JOURNAL_COPY_PREFIX) ?
		       MARK_TEMPORARY :
		       MARK_NONE;
}

/* This does not remove a new instance. Undoing its undo log does that. */
void instance_close(struct instance *instance)
{
	if (!instance->name)
		return;
	close_fd(&instance->lock_fd);
	tracefs_instance_free(instance->handle);
	free(instance->name);
	free(instance->path);
	*instance = (struct instance){};
}
