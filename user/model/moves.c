// SPDX-License-Identifier: GPL-2.0-only
#include "model/moves.h"

static bool is_within(const struct move *move, u64 address)
{
	return address >= move->start && address < move->end;
}

/*
 * Returns the address under which the symbol table lists the code that was at
 * @address at @time.
 */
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

	/*
	 * A 32-bit address has no room for a tag. Return 0, which has no
	 * symbol.
	 */
	return width == sizeof(u64) || moved == address ? moved : 0;
}

static void move_field(const struct buf *moves, const struct field *field,
		       u64 time, struct buf *record)
{
	size_t end = field_end_in(field, record->size), at;

	for (at = field->op.offset; at + field->width <= end;
	     at += field->width) {
		char *element = record->data + at;

		if (field->width == sizeof(u64))
			store_u64(element,
				  moves_find(moves, load_u64(element), time));
		else
			store_u32(element,
				  moves_resolve(moves, load_u32(element),
						sizeof(u32), time));
	}
}

/*
 * Replaces each address in @record that the kernel prints as a symbol with the
 * result of moves_resolve().
 */
void moves_apply(const struct buf *moves, const struct event_class *class,
		 u64 time, struct buf *record)
{
	const struct field *field;

	vec_for_each(field, &class->fields)
		if (field->is_address)
			move_field(moves, field, time, record);
}
