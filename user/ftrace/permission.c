// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "ftrace/mount.h"
#include "ftrace/permission.h"
#include "util/dir.h"

bool may_read_tracefs(void)
{
	char *path __autofree = tracefs_path("available_events");

	return !faccessat(AT_FDCWD, path, R_OK, AT_EACCESS);
}

bool may_write(const char *path)
{
	return !faccessat(AT_FDCWD, path, W_OK, AT_EACCESS);
}

/*
 * Returns whether the caller could write to a new instance. Its files belong to
 * the owner of `instances`, whoever creates it, and only their owner can write to
 * them. So it is not enough that a group may create one.
 */
bool may_make_instances(void)
{
	char *path __autofree = tracefs_path("instances");
	struct stat status;

	return !geteuid() || (!stat(path, &status) &&
			      status.st_uid == geteuid() && may_write(path));
}

/*
 * Checks files that every recording changes, in the instance at @folder. Returns
 * NULL, or the path of one that the caller cannot write to. The caller frees it.
 */
char *find_unwritable_setting(const char *folder)
{
	static const char *const files[] = { "tracing_on", "set_event",
					     "trace_clock", "buffer_size_kb",
					     "options/overwrite" };
	size_t i;

	for (i = 0; geteuid() && i < ARRAY_SIZE(files); i++) {
		char *path = xasprintf("%s/%s", folder, files[i]);

		if (!may_write(path))
			return path;
		free(path);
	}
	return NULL;
}

/* The top instance is not listed. */
void list_writable_instances(struct strings *names)
{
	char *folder __autofree = tracefs_path("instances");
	struct strings all = {};
	char **name;

	list_directory(AT_FDCWD, folder, &all);
	vec_for_each(name, &all) {
		char *path __autofree = xasprintf("%s/%s", folder, *name);
		char *unwritable __autofree = find_unwritable_setting(path);

		if (!unwritable)
			strings_add(names, *name);
	}
	strings_free(&all);
}

/*
 * Returns advice for a user who cannot write to @path, a file or folder in
 * tracefs. The caller frees the result.
 */
char *permission_fix(const char *path)
{
	struct stat status;

	if (!stat(path, &status) &&
	    (status.st_gid == getegid() || group_member(status.st_gid)))
		return xasprintf("use sudo, or have root run `chmod -R g+w %s`",
				 path);
	return xasprintf(
		"use sudo, or have root give your group write access to %s",
		path);
}
