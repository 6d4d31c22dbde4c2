/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef RINGTAP_DIRECT_CALLING_H
#define RINGTAP_DIRECT_CALLING_H

#include <linux/tracepoint.h>

void ringtap_calling_measure(void);
bool ringtap_calling_is_known(void);
int ringtap_calling_depth(struct tracepoint *tracepoint);

#endif /* RINGTAP_DIRECT_CALLING_H */
