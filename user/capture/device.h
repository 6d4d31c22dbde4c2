/* SPDX-License-Identifier: GPL-2.0-only */
/* Opens /dev/ringtap, or diagnoses why it cannot be opened. */
#ifndef RINGTAP_CAPTURE_DEVICE_H
#define RINGTAP_CAPTURE_DEVICE_H

#include "ftrace/instance.h"
#include "schema/class.h"

enum device_problem {
	DEVICE_OK,
	DEVICE_NO_PRIVILEGE,
	DEVICE_CLOSED,
	DEVICE_NO_RIGHTS,
	DEVICE_LOCKDOWN,
	DEVICE_NOT_INSTALLED,
	DEVICE_OTHER_KERNEL,
	DEVICE_UNSIGNED,
	DEVICE_OTHER_ABI,
	DEVICE_OTHER_PROBLEM,
};

/**
 * struct device - the module's open device, or the reason why it is not open
 * @fd: the open device, or -1
 * @problem: why @fd is -1
 * @cause: a message that describes @problem
 * @fix: a message that tells the user how to fix @problem
 */
struct device {
	int fd;
	enum device_problem problem;
	char *cause;
	const char *fix;
};

void device_open(struct device *device);
u64 device_features(int fd);
bool device_is_restricted(int fd);
void device_check_instance(struct device *device,
			   const struct instance *instance);
int device_set_up(int fd, const struct instance *instance,
		  struct ringtap_setup *setup);
u32 device_prepare_direct(int fd, const struct instance *instance);
int device_add_event(int fd, const struct event_class *class,
		     enum ringtap_lane_id lane, u32 flags);
void device_close(struct device *device);
const char *lockdown_level(void);

#endif /* RINGTAP_CAPTURE_DEVICE_H */
