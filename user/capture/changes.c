// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <sys/ioctl.h>

#include "capture/changes.h"
#include "capture/device.h"
#include "util/log.h"

/* Logs an error and returns -1 if the module lacks the requests below. */
int capture_check_changes(const struct capture *capture)
{
	if (device_features(capture->notification_fd) & RINGTAP_FEATURE_CHANGES)
		return 0;
	return fail(
		"the loaded module is too old to change the direct lane while it records; start the recording with --lane ring, or load the module that came with this program");
}

static int request(const struct capture *capture, unsigned long code,
		   const void *argument)
{
	return ioctl(capture->notification_fd, code, argument) ? -errno : 0;
}

int capture_change_event(const struct capture *capture,
			 const struct event_class *class, u32 flags)
{
	return request(capture, RINGTAP_IOC_CHANGE_EVENT,
		       &(struct ringtap_change){ class->plan->id, flags });
}

int capture_remove_event(const struct capture *capture,
			 const struct event_class *class)
{
	return request(capture, RINGTAP_IOC_REMOVE_EVENT,
		       &(u32){ class->plan->id });
}

int capture_follow_ring(const struct capture *capture, bool follows)
{
	return request(capture, RINGTAP_IOC_FOLLOW_RING, &(u32){ follows });
}

int capture_grow_ring(const struct capture *capture, u64 size)
{
	return request(capture, RINGTAP_IOC_GROW_RING, &size);
}
