// SPDX-License-Identifier: GPL-2.0-only
/* Describes the instances and dynamic events that are in use, for the user. */
#include <errno.h>
#include <sys/file.h>
#include <tracefs.h>

#include "ftrace/instance.h"
#include "ftrace/mount.h"
#include "ftrace/others.h"
#include "util/io.h"

static int describe_instance(const char *name, void *found)
{
	struct buf tracer __autobuf = {};
	struct strings events = {};
	int lock_fd __autoclose = -1;
	struct instance instance;

	if (!instance_find(&instance, name))
		return 0;
	lock_fd = mark_lock_dir(instance.path, LOCK_SH | LOCK_NB);
	instance_get(&instance, "current_tracer", &tracer);
	instance_read_enabled(&instance, &events);
	if (*name || events.count || !streq(buf_text(&tracer), "nop"))
		vec_push(
			(struct strings *)found,
			xasprintf(
				"the %s%s, with tracer %s, %zu events enabled, and tracing %s%s",
				*name ? "instance " : "top instance", name,
				buf_text(&tracer), events.count,
				instance_is_on(&instance) ? "on" : "off",
				lock_fd == -EWOULDBLOCK ?
					"; a ringtap in another container is using it" :
					""));
	strings_free(&events);
	instance_close(&instance);
	return 0;
}

void find_other_tracing(struct strings *found)
{
	char *path __autofree = tracefs_path("dynamic_events");
	struct buf text __autobuf = {};
	struct strings probes = {};
	int lock_fd __autoclose = marks_lock();
	char **probe;

	describe_instance("", found);
	tracefs_instances_walk(describe_instance, found);

	setting_read(path, &text);
	strings_split(&probes, buf_text(&text), "\n");
	vec_for_each(probe, &probes)
		vec_push(found, xasprintf("the dynamic event %s", *probe));
	strings_free(&probes);
}
