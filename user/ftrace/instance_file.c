// SPDX-License-Identifier: GPL-2.0-only
/* Reads and writes the files in an instance's directory. */
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <tracefs.h>
#include <unistd.h>

#include "ftrace/instance.h"
#include "ftrace/permission.h"
#include "util/cpus.h"
#include "util/io.h"
#include "util/log.h"
#include "util/terminal.h"

/*
 * The last entry of error_log before the latest write that could add an entry.
 */
static char *earlier_error;

/* The caller frees the result. */
char *instance_path(const struct instance *instance, const char *file)
{
	return check_allocation(
		tracefs_instance_get_file(instance->handle, file));
}

/* Returns the name of a CPU's own @file, or with ALL_CPUS, a copy of @file. */
char *instance_cpu_file(u32 cpu, const char *file)
{
	return cpu == ALL_CPUS ? xstrdup(file) :
				 xasprintf("per_cpu/cpu%u/%s", cpu, file);
}

/* @entry is "system:event". The caller frees the result. */
char *event_file_of_entry(const char *entry, const char *file)
{
	int length = (int)strcspn(entry, ":");

	return xasprintf("events/%.*s/%s/%s", length, entry, entry + length + 1,
			 file);
}

/* Copies @file to standard output as it is read, since it may be large or have no end. */
int instance_print_file(const struct instance *instance, const char *file)
{
	int fd __autoclose = instance_open_file(instance, file, O_RDONLY);
	char chunk[BUFSIZ];
	ssize_t size = 0;

	/* A closed pipe must end this, or trace_pipe would be consumed for nobody. */
	signal(SIGPIPE, SIG_DFL);
	fflush(stdout);
	while (fd >= 0 && (size = read(fd, chunk, sizeof(chunk))) > 0)
		if (print_text(&(struct buf){ chunk, size }))
			return -1;
	if (fd < 0 || size < 0)
		return fail_with(fd < 0 ? fd : errno, "cannot read %s/%s",
				 instance->path, file);
	return 0;
}

/* @file must not be a directory. */
bool instance_has(const struct instance *instance, const char *file)
{
	return tracefs_file_exists(instance->handle, file);
}

/* @entry is "system:event". */
bool instance_has_event(const struct instance *instance, const char *entry)
{
	char *folder __autofree = xasprintf("events/%s", entry);
	char *colon = strchr(folder, ':');

	if (colon)
		*colon = '/';
	return tracefs_dir_exists(instance->handle, folder);
}

/* Returns a file descriptor, or a negative errno. */
int instance_open_file(const struct instance *instance, const char *file,
		       int flags)
{
	int fd = tracefs_instance_file_open(instance->handle, file,
					    flags | O_CLOEXEC);

	return fd < 0 ? -errno : fd;
}

/*
 * Replaces @text with the content of @file. A failure leaves @text unchanged.
 */
int instance_read(const struct instance *instance, const char *file,
		  struct buf *text)
{
	char *content __autofree = NULL;
	int size = 0;

	/*
	 * libtracefs returns NULL for an empty file too, but then sets no
	 * errno.
	 */
	errno = 0;
	content = tracefs_instance_file_read(instance->handle, file, &size);
	if (!content && errno)
		return -errno;
	buf_resize(text, 0);
	if (content)
		buf_add(text, content, size);
	return 0;
}

/* Like instance_read(), but returns the value in the form of setting_read(). */
int instance_get(const struct instance *instance, const char *file,
		 struct buf *value)
{
	char *path __autofree = instance_path(instance, file);

	return setting_read(path, value);
}

/* Returns false also if @file cannot be read. */
bool instance_setting_is(const struct instance *instance, const char *file,
			 const char *expected)
{
	char *path __autofree = instance_path(instance, file);

	return setting_is(path, expected);
}

/*
 * Reads how many bytes of user memory ftrace stores in a system call's event.
 */
int instance_get_syscall_bytes(const struct instance *instance, u32 *bytes)
{
	long long number;

	if (tracefs_instance_file_read_number(instance->handle, USER_BYTES_FILE,
					      &number))
		return -ENOENT;
	*bytes = (u32)number;
	return 0;
}

/*
 * Saves the last entry of error_log before a write to @file, so that
 * instance_explain_error() can recognize a new entry. The kernel logs errors
 * only for the files matched here. Only the main thread writes to them, so
 * earlier_error needs no lock.
 */
static void remember_last_error(const struct instance *instance,
				const char *file)
{
	if (fnmatch("*filter", file, 0) && fnmatch("*/trigger", file, 0) &&
	    fnmatch("*_events", file, 0))
		return;
	free(earlier_error);
	earlier_error = tracefs_error_last(instance->handle);
}

/*
 * Replaces the content of @file. The old content goes into the undo log, unless
 * the instance is new: removing a new instance undoes its settings.
 */
int instance_try_set(const struct instance *instance, const char *file,
		     const char *text)
{
	char *path __autofree = instance_path(instance, file);

	remember_last_error(instance, file);
	return setting_change(instance->is_new ? NULL : instance->log, path,
			      text);
}

static int fail_as_unwritable(const char *path, const char *to_change)
{
	char *fix __autofree = permission_fix(to_change);

	return fail("this user cannot write to %s; %s", path, fix);
}

/* Fails if the caller lacks the permission to record in @instance. */
int instance_check_writable(const struct instance *instance)
{
	char *path __autofree = find_unwritable_setting(instance->path);

	return path ? fail_as_unwritable(path, instance->path) : 0;
}

/* Like instance_try_set(), but logs a failure and returns -1. */
int instance_set(const struct instance *instance, const char *file,
		 const char *text)
{
	char *path __autofree = instance_path(instance, file);
	int err = instance_try_set(instance, file, text);

	if (err == -EACCES && geteuid())
		return fail_as_unwritable(path, path);
	return err ? fail_with(err, "cannot write '%s' to %s", text, path) : 0;
}

int instance_set_number(const struct instance *instance, const char *file,
			u64 number)
{
	char *text __autofree = xasprintf("%llu", number);

	return instance_set(instance, file, text);
}

/* Sets how full the ring is when its reader wakes up. */
int instance_set_wake_percent(const struct instance *instance, u32 percent)
{
	char *path __autofree = instance_path(instance, "buffer_percent");
	struct stat status;

	/* Linux 5.10 gives this file the wrong mode, so its owner cannot write. */
	if (geteuid() && !stat(path, &status) && !(status.st_mode & S_IWUSR))
		chmod(path, status.st_mode | S_IWUSR);
	return instance_set_number(instance, "buffer_percent", percent);
}

/* See setting_append(). */
int instance_append(const struct instance *instance, const char *file,
		    const char *text, const char *undo_text)
{
	char *path __autofree = instance_path(instance, file);

	remember_last_error(instance, file);
	return setting_append(instance->log, path, text, undo_text);
}

/* Adds "system:event" to @events for each enabled event. */
void instance_read_enabled(const struct instance *instance,
			   struct strings *events)
{
	struct buf text __autobuf = {};

	instance_read(instance, "set_event", &text);
	strings_split(events, buf_text(&text), "\n");
}

/*
 * Describes why the last write failed with @err. Returns the kernel's new entry
 * in error_log, which points at the error in the text, or else strerror(). The
 * caller frees the result.
 */
char *instance_explain_error(const struct instance *instance, int err)
{
	char *entry __autofree = tracefs_error_last(instance->handle);
	const char *text = entry ? strstr(entry, "] ") : NULL;
	char *fix __autofree = permission_fix(instance->path);

	if (err == -EACCES && geteuid())
		return xasprintf("this user cannot write to its file; %s", fix);
	/*
	 * Some failures log nothing, and an older entry would mislead the user.
	 */
	if (!text || (earlier_error && streq(entry, earlier_error)))
		return xstrdup(strerror(-err));
	return xstrndup(text + 2,
			strlen(text + 2) - (text[strlen(text) - 1] == '\n'));
}
