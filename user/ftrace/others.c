// SPDX-License-Identifier: GPL-2.0-only
/* Describes the instances and dynamic events that are in use, for the user. */
#include <errno.h>
#include <sys/file.h>
#include <tracefs.h>

#include "ftrace/instance.h"
#include "ftrace/mount.h"
#include "ftrace/others.h"
#include "util/io.h"
#include "util/user.h"

/* Returns the end of a sentence about the instance at @path. The caller frees it. */
static char *describe_recorder(const char *path)
{
	int lock_fd __autoclose = mark_lock_dir(path, LOCK_SH | LOCK_NB);
	char *name __autofree = NULL;
	uid_t user;

	if (lock_fd != -EWOULDBLOCK)
		return xstrdup("");
	if (!mark_find_other_user(path, &user))
		return xstrdup("; a ringtap in another container is using it");
	name = user_name(user);
	return xasprintf("; a ringtap of the user %s is using it", name);
}

static int describe_instance(const char *name, void *found)
{
	struct buf tracer __autobuf = {};
	struct strings events = {};
	char *recorder __autofree = NULL;
	struct instance instance;
	int err;

	if (!instance_find(&instance, name))
		return 0;
	recorder = describe_recorder(instance.path);
	err = instance_get(&instance, "current_tracer", &tracer);
	instance_read_enabled(&instance, &events);
	if (err == -EACCES)
		vec_push((struct strings *)found,
			 xasprintf(
				 "the instance %s, which this user cannot read",
				 *name ? name : "top"));
	else if (*name || events.count || !streq(buf_text(&tracer), "nop"))
		vec_push(
			(struct strings *)found,
			xasprintf(
				"the %s%s, with tracer %s, %zu events enabled, and tracing %s%s",
				*name ? "instance " : "top instance", name,
				buf_text(&tracer), events.count,
				instance_is_on(&instance) ? "on" : "off",
				recorder));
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
