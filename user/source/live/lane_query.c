// SPDX-License-Identifier: GPL-2.0-only
#include <sys/ioctl.h>

#include "ftrace/tracefs.h"
#include "source/live/device.h"
#include "source/live/lane_query.h"
#include "util/io.h"

int lane_query_open(void)
{
	struct ringtap_setup setup = { .abi = RINGTAP_ABI_VERSION };
	struct device device;
	int fd;

	/* A recording of the top instance that never starts changes nothing. */
	device_open(&device);
	fd = device.fd >= 0 && !ioctl(device.fd, RINGTAP_IOC_SETUP, &setup) ?
		     dup(device.fd) :
		     -1;
	device_close(&device);
	return fd;
}

enum ringtap_lane_id lane_query(int fd, const char *system, const char *name)
{
	struct buf format __autobuf = {};
	struct event_class *class = NULL;
	int err = -1;

	if (fd >= 0 && !tracefs_read_format(system, name, &format))
		class = event_class_parse(system, format.data,
					  tracefs_long_size());
	if (class)
		err = device_add_event(fd, class, RINGTAP_LANE_DIRECT,
				       RINGTAP_EVENT_ONLY_ASK);
	event_class_free(class);
	return err ? RINGTAP_LANE_RING : RINGTAP_LANE_DIRECT;
}
