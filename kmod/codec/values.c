// SPDX-License-Identifier: GPL-2.0-only
#include "values.h"

/*
 * Maps task states between Linux 4.14 or later and LTTng's viewers. Trace
 * Compass interprets the low ten bits of a state as older kernels did: 0 is
 * runnable, 1 and 2 are blocked, and 64 is dead. In each table, both columns
 * hold the same set of values, so the mapping can be reversed.
 */
const struct ringtap_state_pair ringtap_states[] = {
	{ RINGTAP_PREEMPTED, 2048 },
	{ 128, 1024 | 2 }, /* idle */
	{ 32, 64 }, /* zombie */
	{ 16, 1024 | 64 }, /* dead */
	{ 64, 512 | 1 }, /* parked */
	/*
	 * These kernels never report the states below. The entries only make
	 * the mapping reversible.
	 */
	{ 2048, RINGTAP_PREEMPTED },
	{ 1024 | 2, 128 },
	{ 1024 | 64, 16 },
	{ 512 | 1, 32 },
	{},
};

const struct ringtap_state_pair ringtap_old_states[] = {
	{ RINGTAP_OLD_PREEMPTED, 2048 },
	{ 2048, RINGTAP_OLD_PREEMPTED },
	{},
};

u64 ringtap_state_to_ftrace(u64 state, u32 preempted)
{
	const struct ringtap_state_pair *pair;

	if (state <= RINGTAP_LAST_PLAIN_STATE)
		return state;
	for (pair = ringtap_state_table(preempted); pair->ftrace; pair++)
		if (pair->lttng == state)
			return pair->ftrace;
	return state;
}

enum rwbs_flag {
	RWBS_WRITE = 1 << 0,
	RWBS_DISCARD = 1 << 1,
	RWBS_READ = 1 << 2,
	RWBS_READ_AHEAD = 1 << 3,
	RWBS_BARRIER = 1 << 4,
	RWBS_SYNC = 1 << 5,
	RWBS_META = 1 << 6,
	RWBS_SECURE = 1 << 7,
	RWBS_FLUSH = 1 << 8,
	RWBS_FUA = 1 << 9,
	RWBS_PREFLUSH = 1 << 10,
};

static bool is_operation(u8 letter)
{
	return letter == 'W' || letter == 'R' || letter == 'D' ||
	       letter == 'F' || letter == 'N';
}

static u32 rwbs_flag(u8 letter, bool names_operation)
{
	switch (letter) {
	case 'W':
		return RWBS_WRITE;
	case 'D':
		return RWBS_DISCARD;
	case 'R':
		return RWBS_READ;
	case 'A':
		return RWBS_READ_AHEAD;
	case 'B':
		return RWBS_BARRIER;
	case 'S':
		return RWBS_SYNC;
	case 'M':
		return RWBS_META;
	case 'E':
		return RWBS_SECURE;
	case 'F':
		return names_operation ? RWBS_FLUSH : RWBS_FUA;
	default:
		return 0;
	}
}

/*
 * Converts a block event's rwbs string to LTTng's flags. An 'F' means preflush
 * before the operation letter, flush as the operation, and FUA after it.
 */
u32 ringtap_rwbs_flags(const u8 *letters, size_t size)
{
	bool preflush = size > 1 && letters[0] == 'F' &&
			is_operation(letters[1]);
	u32 flags = preflush ? RWBS_PREFLUSH : 0;
	size_t i;

	for (i = preflush; i < size && letters[i]; i++)
		flags |= rwbs_flag(letters[i], i == preflush);
	return flags;
}
