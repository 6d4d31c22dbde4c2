/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Converts values that LTTng's viewers expect in a different form than ftrace.
 */
#ifndef RINGTAP_CODEC_VALUES_H
#define RINGTAP_CODEC_VALUES_H

#include "base.h"

/* States 0 to 2 (running, and the two kinds of sleep) need no conversion. */
#define RINGTAP_LAST_PLAIN_STATE 2

struct ringtap_state_pair {
	u16 ftrace;
	u16 lttng;
};

/* Each table ends with an all-zero entry. */
extern const struct ringtap_state_pair ringtap_states[], ringtap_old_states[];

static __always_inline const struct ringtap_state_pair *
ringtap_state_table(u32 preempted)
{
	return preempted == RINGTAP_PREEMPTED ? ringtap_states :
						ringtap_old_states;
}

/*
 * This is inline because a function call, even one that is rarely made, would
 * make the encoder's loop spill its registers.
 */
static __always_inline u64 ringtap_state_to_lttng(u64 state, u32 preempted)
{
	const struct ringtap_state_pair *pair;

	if (likely(state <= RINGTAP_LAST_PLAIN_STATE))
		return state;
	for (pair = ringtap_state_table(preempted); pair->ftrace; pair++)
		if (pair->ftrace == state)
			return pair->lttng;
	return state;
}

u64 ringtap_state_to_ftrace(u64 state, u32 preempted);
u32 ringtap_rwbs_flags(const u8 *letters, size_t size);

#endif /* RINGTAP_CODEC_VALUES_H */
