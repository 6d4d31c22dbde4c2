// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <tracefs.h>

#include "ftrace/mount.h"
#include "ftrace/shared_instances.h"
#include "util/dir.h"
#include "util/io.h"
#include "util/log.h"

static bool is_shared(const char *name)
{
	struct instance instance;
	bool shared;

	if (starts_with(name, JOURNAL_COPY_PREFIX) ||
	    !instance_find(&instance, name))
		return false;
	shared = instance_mark(&instance) != MARK_TEMPORARY &&
		 !mark_is_foreign(instance.path);
	instance_close(&instance);
	return shared;
}

/* Leaves out the top instance, those that end with a recording, and those of other users. */
void list_shared_instances(struct strings *names)
{
	char *folder __autofree = tracefs_path("instances");
	int lock_fd __autoclose = marks_lock();
	struct strings all = {};
	char **name;

	list_directory(AT_FDCWD, folder, &all);
	vec_for_each(name, &all)
		if (is_shared(*name))
			strings_add(names, *name);
	strings_free(&all);
}

bool shared_instance_exists(const char *name)
{
	return streq(name, TOP_NAME) || tracefs_instance_exists(name);
}

/* On success, the caller must call instance_close(). */
int shared_instance_find(struct instance *instance, const char *name)
{
	if (!instance_find(instance, streq(name, TOP_NAME) ? "" : name))
		return fail(
			"there is no ftrace instance '%s'; `ringtap stat` lists the instances",
			name);
	if (!instance_check_user(instance))
		return 0;
	instance_close(instance);
	return -1;
}

/*
 * Like shared_instance_find(), for a change that is meant to last. It fails if a
 * recording uses the instance, and keeps recordings out until instance_close().
 */
int shared_instance_take(struct instance *instance, const char *name)
{
	int lock_fd __autoclose = marks_lock();

	if (shared_instance_find(instance, name))
		return -1;
	if (!instance_lock(instance))
		return 0;
	instance_close(instance);
	return -1;
}

int shared_instance_check_unused(const char *name)
{
	struct instance instance;

	if (shared_instance_take(&instance, name))
		return -1;
	instance_close(&instance);
	return 0;
}
