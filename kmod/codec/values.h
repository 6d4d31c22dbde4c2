/* SPDX-License-Identifier: GPL-2.0-only */
/* Values that LTTng's viewers expect in another form than ftrace's. */
#ifndef RINGTAP_CODEC_VALUES_H
#define RINGTAP_CODEC_VALUES_H

#include "base.h"

/* Running, and the two kinds of sleep, are the same everywhere. */
#define RINGTAP_LAST_PLAIN_STATE 2

struct ringtap_state_pair {
	u16 ftrace;
	u16 lttng;
};

/* Each ends with zeros. */
extern const struct ringtap_state_pair ringtap_states[], ringtap_old_states[];

static __always_inline const struct ringtap_state_pair *
ringtap_state_table(u32 preempted)
{
	return preempted == RINGTAP_PREEMPTED ? ringtap_states :
						ringtap_old_states;
}

/* Inline, as even a call that is not taken costs the encoder its registers. */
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
