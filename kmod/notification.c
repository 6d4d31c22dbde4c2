// SPDX-License-Identifier: GPL-2.0-only
#include "notification.h"

void ringtap_notifications_init(struct ringtap_notifications *notifications)
{
	ringtap_wakeup_init(&notifications->wakeup);
}

/* Nobody may post any more. */
void ringtap_notifications_destroy(struct ringtap_notifications *notifications)
{
	irq_work_sync(&notifications->wakeup.work);
}

/* Context: any. A bits that is pending is sent again, as a wake-up may be left out. */
void ringtap_notifications_post(struct ringtap_notifications *notifications,
				u32 bits)
{
	atomic_fetch_or(bits, &notifications->pending);
	ringtap_wakeup_send(&notifications->wakeup);
}

u32 ringtap_notifications_take(struct ringtap_notifications *notifications)
{
	return atomic_xchg(&notifications->pending, 0);
}

__poll_t ringtap_notifications_poll(struct ringtap_notifications *notifications,
				    struct file *file, poll_table *table)
{
	ringtap_wakeup_poll(&notifications->wakeup, file, table);
	return atomic_read(&notifications->pending) ? EPOLLIN | EPOLLRDNORM : 0;
}
