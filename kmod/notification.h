/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef RINGTAP_NOTIFICATION_H
#define RINGTAP_NOTIFICATION_H

#include <linux/atomic.h>

#include "wakeup.h"

/**
 * struct ringtap_notifications - notifications for the recorder's main thread
 * @pending: the RINGTAP_NOTICE_* bits that the recorder has not read yet
 * @wakeup: wakes up the recorder when it polls /dev/ringtap
 */
struct ringtap_notifications {
	atomic_t pending;
	struct ringtap_wakeup wakeup;
};

void ringtap_notifications_init(struct ringtap_notifications *notifications);
void ringtap_notifications_destroy(struct ringtap_notifications *notifications);
void ringtap_notifications_post(struct ringtap_notifications *notifications,
				u32 bits);
u32 ringtap_notifications_take(struct ringtap_notifications *notifications);
__poll_t ringtap_notifications_poll(struct ringtap_notifications *notifications,
				    struct file *file, poll_table *table);

#endif /* RINGTAP_NOTIFICATION_H */
