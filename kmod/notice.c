// SPDX-License-Identifier: GPL-2.0-only
#include "notice.h"

void ringtap_notices_init(struct ringtap_notices *notices)
{
	ringtap_wakeup_init(&notices->wakeup);
}

/* Nobody may post any more. */
void ringtap_notices_destroy(struct ringtap_notices *notices)
{
	irq_work_sync(&notices->wakeup.work);
}

/* Context: any. A notice that is pending is sent again, as a wake-up may be left out. */
void ringtap_notices_post(struct ringtap_notices *notices, u32 notice)
{
	atomic_fetch_or(notice, &notices->pending);
	ringtap_wakeup_send(&notices->wakeup);
}

u32 ringtap_notices_take(struct ringtap_notices *notices)
{
	return atomic_xchg(&notices->pending, 0);
}

__poll_t ringtap_notices_poll(struct ringtap_notices *notices,
			      struct file *file, poll_table *table)
{
	ringtap_wakeup_poll(&notices->wakeup, file, table);
	return atomic_read(&notices->pending) ? EPOLLIN | EPOLLRDNORM : 0;
}
