/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * A trace has a single symbol table, but the kernel reuses the addresses of
 * unloaded modules and BPF programs. The table therefore lists unloaded code at
 * other addresses, which have a tag in their top 16 bits. A move records which
 * tag applies to which addresses until which time. Apply the moves to an
 * event's addresses before looking up their symbols.
 */
#ifndef RINGTAP_MODEL_MOVES_H
#define RINGTAP_MODEL_MOVES_H

#include "schema/class.h"

#define MAX_MOVES 4096
/* No symbol has this tag, so an address with it resolves to no name. */
#define TAG_OF_NO_NAME 0x7fff
/*
 * The name of the placeholder symbol that covers addresses with no known code.
 */
#define NO_SYMBOL "[unknown]"

/**
 * struct move - a range of addresses whose code was unloaded
 * @start: the first address of the range
 * @end: the first address after the range
 * @until: the move applies to events before this timestamp
 * @tag: replaces the top 16 bits of an address in the range
 *
 * TEXT_MOVES is an array of moves, oldest first. Element 0 is not a real move.
 * Its range covers all the other ranges, so that most addresses need no search.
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
