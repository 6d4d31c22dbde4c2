/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef RINGTAP_WAKEUP_H
#define RINGTAP_WAKEUP_H

#include <linux/irq_work.h>
#include <linux/poll.h>

/**
 * struct ringtap_wakeup - wakes a task that polls, from any context
 * @wait: where the task polls
 * @work: wakes it on behalf of a caller that must not
 */
struct ringtap_wakeup {
	wait_queue_head_t wait;
	struct irq_work work;
};

void ringtap_wakeup_init(struct ringtap_wakeup *wakeup);
void ringtap_wakeup_sync(struct ringtap_wakeup *wakeup);
void ringtap_wakeup_send(struct ringtap_wakeup *wakeup);
void ringtap_wakeup_poll(struct ringtap_wakeup *wakeup, struct file *file,
			 poll_table *table);

#endif /* RINGTAP_WAKEUP_H */
