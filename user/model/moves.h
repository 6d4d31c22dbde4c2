/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Readers have one table of symbols, but the kernel gives the memory of code that
 * has gone to other code. So the table has the earlier code at other addresses,
 * and an event of that time gets those too before its names are looked up.
 */
#ifndef RINGTAP_MODEL_MOVES_H
#define RINGTAP_MODEL_MOVES_H

#include "schema/class.h"

#define MAX_MOVES 4096
/* No symbol has this tag. */
#define TAG_OF_NO_NAME 0x7fff
/* The symbol that stands wherever no code is known. */
#define NO_SYMBOL "[unknown]"

/**
 * struct move - a range of addresses that was used again
 * @start: its first address
 * @end: the address after it
 * @until: the time at which the move stops counting
 * @tag: replaces the top 16 bits of an address
 *
 * An array of them is oldest first. Its first one has no time and spans all the
 * others, so that most addresses need no search.
 */
struct move {
	u64 start;
	u64 end;
	u64 until;
	u64 tag;
};

static inline u64 tag_address(u64 address, u64 tag)
{
	return tag << 48 | (address & ~0ull >> 16);
}

u64 moves_find(const struct buf *moves, u64 address, u64 time);
u64 moves_resolve(const struct buf *moves, u64 address, size_t width, u64 time);
void moves_apply(const struct buf *moves, const struct event_class *class,
		 u64 time, struct buf *record);

#endif /* RINGTAP_MODEL_MOVES_H */
