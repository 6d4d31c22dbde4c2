// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>

#include "capture/device.h"
#include "capture/lane_query.h"
#include "ftrace/permission.h"
#include "ftrace/tracefs.h"
#include "util/io.h"

/* The recording never starts, so it changes nothing in the instance. */
static void set_up_in(struct lane_query *query, int fd, const char *name)
{
	struct instance instance;

	if (!instance_find(&instance, name))
		return;
	if (!device_set_up(fd, &instance, &(struct ringtap_setup){})) {
		query->fd = dup(fd);
		query->flags = RINGTAP_EVENT_ONLY_ASK |
			       device_prepare_direct(fd, &instance);
	}
	instance_close(&instance);
}

/*
 * Prints nothing. If the module is not available, lane_query_ask() returns
 * -ENODEV.
 */
void lane_query_open(struct lane_query *query)
{
	struct strings names = {};
	struct device device;
	char **name;

	*query = (struct lane_query){ .fd = -1 };
	device_open(&device);
	strings_add(&names, "");
	/* A user other than root may have the rights for only one instance. */
	if (geteuid())
		list_writable_instances(&names);
	vec_for_each(name, &names)
		if (device.fd >= 0 && query->fd < 0)
			set_up_in(query, device.fd, *name);
	strings_free(&names);
	device_close(&device);
}

/*
 * Returns 0 if the event would take the direct lane. Otherwise returns an &enum
 * ringtap_refusal or a negative errno.
 */
int lane_query_ask(const struct lane_query *query, const char *system,
		   const char *name)
{
	struct buf format __autobuf = {};
	struct event_class *class;
	int ret = query->fd < 0 ? -ENODEV :
				  tracefs_read_format(system, name, &format);

	if (ret)
		return ret;
	class = event_class_parse(system, format.data, tracefs_long_size());
	ret = class ? device_add_event(query->fd, class, RINGTAP_LANE_DIRECT,
				       query->flags) :
		      -EINVAL;
	event_class_free(class);
	return ret;
}

void lane_query_close(struct lane_query *query)
{
	close_fd(&query->fd);
}
