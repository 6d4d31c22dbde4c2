/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef RINGTAP_CODEC_PLAN_H
#define RINGTAP_CODEC_PLAN_H

#include "base.h"

/* Bounds what a plan's fixed-size steps write, overlapping ones included. */
#define RINGTAP_MAX_FIXED_OUTPUT (128 * 1024)

/* How far the fast paths may read past a record, and write past an event. */
#define RINGTAP_OVERRUN 16

/**
 * struct ringtap_plan - how the records of one event become CTF events
 * @id: CTF event id
 * @flags: RINGTAP_EVENT_*
 * @tags: see &ringtap_subbuf.tags
 * @nr_ops: length of @ops
 * @min_record: a shorter record lacks a field
 * @min_fixed_record: the same if the plan has steps, they suit
 *                    ringtap_put_fixed_fields(), and the payload is at most
 *                    twice the fields; else more than any record has
 * @fixed_room: bounds the size of the CTF event, less its variable data
 * @flat_size: if not 0, the plan copies this much from the record's head on,
 *             and does no more: the record is the payload
 * @empty_tail_size: if not 0, the plan does the same and then takes an array up to the
 *             record's end, and a record of this size has an empty one
 * @has_variable: some step's size depends on more than the plan
 * @groups: for ringtap_find_group(); the module has no need of it
 * @ops: the steps
 *
 * ringtap_plan_check() derives the members from @min_record to @has_variable.
 */
struct ringtap_plan {
	u16 id;
	u16 flags;
	u32 tags;
	u32 nr_ops;
	u32 min_record;
	u32 min_fixed_record;
	u32 fixed_room;
	u32 flat_size;
	u32 empty_tail_size;
	bool has_variable;
	struct thread_groups *groups;
	struct ringtap_op ops[];
};

bool ringtap_plan_check(struct ringtap_plan *plan);

/* The module and the program each define this. It gives @tid if it knows none. */
u32 ringtap_find_group(struct thread_groups *groups, u32 tid);

u32 ringtap_plan_count_blanks(const struct ringtap_plan *plan);
u32 ringtap_plan_count_reads(const struct ringtap_plan *plan);
u32 ringtap_plan_match_copies(const struct ringtap_plan *plan, u32 offset,
			      u32 size, u32 next_offset, u32 next_size);

/* Bytes that a set of &enum ringtap_context_item bits adds to an event. */
static inline u32 ringtap_context_size(u32 items)
{
	u32 item, size = 0;

	for (item = 0; item < RINGTAP_NR_CONTEXT_ITEMS; item++)
		if (items & 1u << item)
			size += item == RINGTAP_CONTEXT_COMM ?
					RINGTAP_COMM_SIZE :
					sizeof(u32);
	return size;
}

#endif /* RINGTAP_CODEC_PLAN_H */
