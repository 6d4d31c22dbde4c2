/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef RINGTAP_DIRECT_PREEMPTION_H
#define RINGTAP_DIRECT_PREEMPTION_H

#include <linux/tracepoint.h>

void ringtap_preemption_detect(void);
bool ringtap_preemption_is_known(void);
int ringtap_preemption_depth(struct tracepoint *tracepoint);

#endif /* RINGTAP_DIRECT_PREEMPTION_H */
