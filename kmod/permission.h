/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef RINGTAP_PERMISSION_H
#define RINGTAP_PERMISSION_H

#include <linux/list.h>

#include "uapi/ringtap.h"

struct file;

/**
 * struct ringtap_permission - what a recording's caller may do
 * @is_restricted: the caller lacked CAP_SYS_ADMIN when it opened the device
 * @may_set_user_bytes: a restricted caller may use RINGTAP_IOC_USER_BYTES
 * @node: entry in the list of restricted recordings that are set up
 * @instance: name of the instance, while @node is in that list
 */
struct ringtap_permission {
	bool is_restricted;
	bool may_set_user_bytes;
	struct list_head node;
	char instance[RINGTAP_NAME_SIZE];
};

bool ringtap_is_open_to_group(void);
int ringtap_permission_init(struct ringtap_permission *permission);
struct file *ringtap_permission_claim(struct ringtap_permission *permission,
				      const struct ringtap_user_setup *request);
void ringtap_permission_release(struct ringtap_permission *permission);
bool ringtap_may_add_event(const struct ringtap_permission *permission,
			   const struct ringtap_event *event);

#endif /* RINGTAP_PERMISSION_H */
