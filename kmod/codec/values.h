/* SPDX-License-Identifier: GPL-2.0-only */
/* Values that LTTng's viewers expect in another form than ftrace's. */
#ifndef RINGTAP_CODEC_VALUES_H
#define RINGTAP_CODEC_VALUES_H

#include "base.h"

/* Running, and the two kinds of sleep, are the same everywhere. */
#define RINGTAP_LAST_PLAIN_STATE 2

u64 ringtap_state_to_lttng(u64 state, u32 preempted);
u64 ringtap_state_to_ftrace(u64 state, u32 preempted);
u32 ringtap_rwbs_flags(const u8 *letters, size_t size);

#endif /* RINGTAP_CODEC_VALUES_H */
