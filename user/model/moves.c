// SPDX-License-Identifier: GPL-2.0-only
#include "model/moves.h"

static bool is_within(const struct move *move, u64 address)
{
	return address >= move->start && address < move->end;
}

/* Returns where the table of symbols has the code that was at @address. */
u64 moves_find(const struct buf *moves, u64 address, u64 time)
{
	size_t count = min_u64(moves->size / sizeof(struct move), MAX_MOVES), i;
	const struct move *all = (const struct move *)moves->data;

	if (!count || !is_within(all, address))
		return address;
	for (i = 1; i < count; i++)
		if (time < all[i].until && is_within(&all[i], address))
			return tag_address(address, all[i].tag);
	return address;
}

/* Like moves_find(), for an address that has to fit in @width bytes. */
u64 moves_resolve(const struct buf *moves, u64 address, size_t width, u64 time)
{
	u64 moved = moves_find(moves, address, time);

	/* An address of 32 bits has no room for a tag, so it gets no name. */
	return width == sizeof(u64) || moved == address ? moved : 0;
}

static void move_field(const struct buf *moves, const struct field *field,
		       u64 time, struct buf *record)
{
	size_t end = field_end_in(field, record->size), at;

	for (at = field->op.offset; at + field->width <= end;
	     at += field->width) {
		char *place = record->data + at;

		if (field->width == sizeof(u64))
			store_u64(place,
				  moves_find(moves, load_u64(place), time));
		else
			store_u32(place, moves_resolve(moves, load_u32(place),
						       sizeof(u32), time));
	}
}

/* Calls moves_resolve() on each address that the kernel prints as a symbol. */
void moves_apply(const struct buf *moves, const struct event_class *class,
		 u64 time, struct buf *record)
{
	const struct field *field;

	vec_for_each(field, &class->fields)
		if (field->is_address)
			move_field(moves, field, time, record);
}
