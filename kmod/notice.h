/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef RINGTAP_NOTICE_H
#define RINGTAP_NOTICE_H

#include <linux/atomic.h>

#include "wakeup.h"

/**
 * struct ringtap_notices - news for the recorder's main thread
 * @pending: RINGTAP_NOTICE_* bits that it has not taken
 * @wakeup: where it polls
 */
struct ringtap_notices {
	atomic_t pending;
	struct ringtap_wakeup wakeup;
};

void ringtap_notices_init(struct ringtap_notices *notices);
void ringtap_notices_destroy(struct ringtap_notices *notices);
void ringtap_notices_post(struct ringtap_notices *notices, u32 notice);
u32 ringtap_notices_take(struct ringtap_notices *notices);
__poll_t ringtap_notices_poll(struct ringtap_notices *notices,
			      struct file *file, poll_table *table);

#endif /* RINGTAP_NOTICE_H */
