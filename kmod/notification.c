// SPDX-License-Identifier: GPL-2.0-only
#include "notification.h"

void ringtap_notifications_init(struct ringtap_notifications *notifications)
{
	ringtap_wakeup_init(&notifications->wakeup);
}

/* The caller must ensure that nothing can post a notification any more. */
void ringtap_notifications_destroy(struct ringtap_notifications *notifications)
{
	irq_work_sync(&notifications->wakeup.work);
}

/*
 * Sets RINGTAP_NOTICE_* bits and wakes up the recorder. It does so even if the
 * bits were already pending, because ringtap_wakeup_send() may have skipped the
 * earlier wake-up. Context: any.
 */
void ringtap_notifications_post(struct ringtap_notifications *notifications,
				u32 bits)
{
	/*
	 * Unlike atomic_or(), this is a full barrier. It keeps the load of the
	 * wait queue from passing the store of the bits, which could lose the
	 * wake-up. Pairs with the smp_mb() in ringtap_wakeup_poll().
	 */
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
