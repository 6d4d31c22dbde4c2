// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include "ftrace/journal_copy.h"
#include "ftrace/leftovers.h"
#include "ftrace/marks.h"
#include "ftrace/mount.h"
#include "ftrace/probes.h"
#include "util/dir.h"
#include "util/io.h"
#include "util/log.h"

static bool is_leftover(const struct instance *instance, bool kept_too)
{
	enum mark mark = instance_mark(instance);
	int fd __autoclose = -1;

	if (mark == MARK_NONE || (mark == MARK_KEPT && !kept_too))
		return false;
	fd = mark_lock_dir(instance->path, LOCK_EX | LOCK_NB);
	return fd >= 0;
}

/* A user who can write a marker could otherwise make root change any setting. */
static bool can_be_forged(const struct instance *copy)
{
	char *path __autofree = instance_path(copy, "trace_marker_raw");
	struct stat status;

	return stat(path, &status) || status.st_uid ||
	       status.st_mode & S_IWOTH ||
	       (status.st_gid && status.st_mode & S_IWGRP);
}

static void load_copy(const struct instance *copy, struct undo_log logs[2])
{
	struct buf steps __autobuf = {};

	if (can_be_forged(copy)) {
		warning("the settings that %s lists are not restored, as users other than root can write to it; `ringtap stat` shows what is set",
			copy->path);
		return;
	}
	journal_copy_consume(copy, &steps);
	undo_load_copy(&steps, logs);
}

/*
 * Adds the path of each leftover instance to @paths. If the instance holds a
 * journal copy, this also loads its steps into @logs.
 */
static void find_instances(bool kept_too, struct strings *paths,
			   struct undo_log logs[2])
{
	char *folder __autofree = tracefs_path("instances");
	struct strings names = {};
	char **name;

	/*
	 * Journal copies must load oldest first, and tracefs_instances() does
	 * not sort.
	 */
	list_directory(AT_FDCWD, folder, &names);
	vec_for_each(name, &names) {
		struct instance instance;

		if (!instance_find(&instance, *name))
			continue;
		if (is_leftover(&instance, kept_too)) {
			strings_add(paths, instance.path);
			if (starts_with(*name, JOURNAL_COPY_PREFIX))
				load_copy(&instance, logs);
		}
		instance_close(&instance);
	}
	strings_free(&names);
}

/*
 * Returns whether the instance was removed. Tracing is turned off first,
 * because an instance cannot be removed while a program reads it.
 */
static bool remove_instance(const char *path, bool must_report)
{
	char *switch_path __autofree = xasprintf("%s/tracing_on", path);
	struct undo_log log = {};

	setting_write(switch_path, "0", WRITE_REPLACE);
	if (!must_report)
		return !rmdir(path);
	undo_add(&log, path, NULL, WRITE_REPLACE);
	undo_abandoned(&log);
	return access(path, F_OK);
}

/* Returns how many instances and probes were removed. */
unsigned int leftovers_clear(bool kept_too)
{
	struct undo_log logs[2] = {};
	struct strings paths = {};
	int lock_fd __autoclose = -1;
	unsigned int count = 0;
	char **path;

	if (!tracefs_mount_point())
		return 0;
	lock_fd = marks_lock();
	find_instances(kept_too, &paths, logs);
	undo_abandoned(&logs[false]);
	vec_for_each(path, &paths)
		count += remove_instance(*path, kept_too);
	strings_free(&paths);
	count += probes_remove_unused(kept_too);
	undo_abandoned(&logs[true]);
	return count;
}
