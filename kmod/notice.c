// SPDX-License-Identifier: GPL-2.0-only
#include "notice.h"

static void wake_recorder(struct irq_work *work)
{
	struct ringtap_notices *notices =
		container_of(work, struct ringtap_notices, wakeup);

	wake_up_interruptible(&notices->wait);
}

void ringtap_notices_init(struct ringtap_notices *notices)
{
	init_waitqueue_head(&notices->wait);
	init_irq_work(&notices->wakeup, wake_recorder);
}

/* Nobody may post any more. */
void ringtap_notices_destroy(struct ringtap_notices *notices)
{
	irq_work_sync(&notices->wakeup);
}

/* Context: any. */
void ringtap_notices_post(struct ringtap_notices *notices, u32 notice)
{
	if (!(atomic_fetch_or(notice, &notices->pending) & notice))
		irq_work_queue(&notices->wakeup);
}

u32 ringtap_notices_take(struct ringtap_notices *notices)
{
	return atomic_xchg(&notices->pending, 0);
}

__poll_t ringtap_notices_poll(struct ringtap_notices *notices,
			      struct file *file, poll_table *table)
{
	poll_wait(file, &notices->wait, table);
	return atomic_read(&notices->pending) ? EPOLLIN | EPOLLRDNORM : 0;
}
