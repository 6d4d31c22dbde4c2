// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>

#include "ftrace/shared_instances.h"
#include "ftrace/snapshot_buffer.h"
#include "util/io.h"
#include "util/log.h"

int snapshot_buffer_check(const struct instance *instance)
{
	if (instance_has(instance, SNAPSHOT_FILE))
		return 0;
	return fail(
		"this kernel has no snapshot buffer (CONFIG_TRACER_SNAPSHOT); a flight recorder from `ringtap start` needs none");
}

/* @name is as -B takes it, and @cpu may be ALL_CPUS. */
int snapshot_buffer_change(const char *name, u32 cpu,
			   enum snapshot_change change)
{
	char *file __autofree = instance_cpu_file(cpu, SNAPSHOT_FILE);
	struct instance instance;
	int err;

	if (shared_instance_take(&instance, name))
		return -1;
	err = snapshot_buffer_check(&instance) ?:
		      instance_set_number(&instance, file, change);
	instance_close(&instance);
	return err;
}

/* Only the help text in the file tells this, at its start. */
static bool is_freed(const struct instance *instance)
{
	int fd __autoclose = instance_open_file(instance, SNAPSHOT_FILE,
						O_RDONLY);
	char start[256] = {};

	return read(fd, start, sizeof(start) - 1) > 0 &&
	       strstr(start, "* Snapshot is freed *");
}

/*
 * Swaps the two buffers until the instance's changes are undone, so that the snapshot
 * can be read as the live buffer is. Tracing must be off.
 */
int snapshot_buffer_borrow(const struct instance *instance)
{
	int err;

	if (snapshot_buffer_check(instance))
		return -1;
	if (is_freed(instance))
		return fail(
			"%s has no saved snapshot; `ringtap snapshot -s` makes one",
			instance->path);
	err = instance_append(instance, SNAPSHOT_FILE, "1", "1");
	return err ? fail_with(err, "cannot read the snapshot of %s",
			       instance->path) :
		     0;
}
