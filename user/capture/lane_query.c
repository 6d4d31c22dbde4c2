// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <sys/ioctl.h>

#include "capture/device.h"
#include "capture/lane_query.h"
#include "ftrace/tracefs.h"
#include "util/io.h"

/*
 * Prints nothing. If the module is not available, lane_query_ask() returns
 * -ENODEV.
 */
void lane_query_open(struct lane_query *query)
{
	struct ringtap_setup setup = { .abi = RINGTAP_ABI_VERSION };
	struct device device;

	*query = (struct lane_query){ .fd = -1 };
	/*
	 * Set up a recording in the top instance. It never starts, so it
	 * changes nothing.
	 */
	device_open(&device);
	if (device.fd >= 0 && !ioctl(device.fd, RINGTAP_IOC_SETUP, &setup)) {
		query->fd = dup(device.fd);
		query->flags = RINGTAP_EVENT_ONLY_ASK |
			       device_prepare_direct(device.fd, top_instance());
	}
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
