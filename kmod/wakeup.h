/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef RINGTAP_WAKEUP_H
#define RINGTAP_WAKEUP_H

#include <linux/irq_work.h>
#include <linux/poll.h>

/**
 * struct ringtap_wakeup - wakes up a polling task from any context
 * @wait: the queue on which the task waits
 * @work: does the wake-up later, because the sender may be in an NMI or hold
 *        scheduler locks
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
