/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef RINGTAP_CODEC_PLAN_H
#define RINGTAP_CODEC_PLAN_H

#include "base.h"

/*
 * Limit on the total output of a plan's fixed-size steps. Steps may read the
 * same bytes, so the record's size does not limit their output.
 */
#define RINGTAP_MAX_FIXED_OUTPUT (128 * 1024)

/* How far the fast paths may read past a record, and write past an event. */
#define RINGTAP_OVERRUN 16

/**
 * struct ringtap_plan - how the records of one event become CTF events
 * @id: CTF event id
 * @flags: RINGTAP_EVENT_*
 * @tags: see &ringtap_subbuf.tags
 * @nr_ops: length of @ops
 * @min_record: size of the shortest record that has all fields
 * @min_fixed_record: equals @min_record if the fast path may be used, and is
 *         larger than any record otherwise. The fast path needs a non-empty
 *         plan that ringtap_put_fixed_fields() can run, with a payload of at
 *         most twice the size of the record's fields.
 * @fixed_room: upper bound on the size of the CTF event without variable data
 * @flat_size: non-zero if the plan only copies this many bytes from right after
 *             the common fields, so that the record's fields are the payload
 * @empty_tail_size: non-zero if the plan is one such copy and then a
 *         RINGTAP_OP_TAIL_ARRAY. It is the size of a record whose array is
 *         empty.
 * @min_short_words: the size of the shortest record that suits the fast path, in
 *         words of 32 bits, as a short ring entry gives it
 * @nr_short_sizes: how many sizes of short entries, from that one on, suit it
 * @has_only_tasks: the fast path may be used, and the record's fields start
 *         with a RINGTAP_OP_TASK. The plan is then that of a switch or a wake-up.
 * @has_variable: the size of some step's data depends on the record
 * @has_cgroup: the ring lane writes the id of a cgroup before the payload
 * @groups: passed to ringtap_find_group(); unused in the module
 * @ops: the steps
 *
 * ringtap_plan_check() computes the members from @min_record to @has_variable.
 */
struct ringtap_plan {
	u16 id;
	u16 flags;
	u32 tags;
	u32 nr_ops;
	u32 min_record;
	u32 min_fixed_record;
	u32 fixed_room;
	size_t flat_size;
	u32 empty_tail_size;
	u32 min_short_words;
	u32 nr_short_sizes;
	bool has_only_tasks;
	bool has_variable;
	bool has_cgroup;
	struct thread_groups *groups;
	struct ringtap_op ops[];
};

bool ringtap_plan_check(struct ringtap_plan *plan);

/*
 * Returns the thread group id of @tid, or @tid if the thread is unknown. The
 * module and the program each have their own implementation.
 */
u32 ringtap_find_group(struct thread_groups *groups, u32 tid);

u32 ringtap_plan_count_symbol_fields(const struct ringtap_plan *plan);
u32 ringtap_plan_count_reads(const struct ringtap_plan *plan);
u32 ringtap_plan_match_copies(const struct ringtap_plan *plan, u32 offset,
			      u32 size, u32 next_offset, u32 next_size);

static inline u32 ringtap_context_item_size(enum ringtap_context_item item)
{
	if (item == RINGTAP_CONTEXT_COMM)
		return RINGTAP_COMM_SIZE;
	return item == RINGTAP_CONTEXT_CGROUP ? sizeof(u64) : sizeof(u32);
}

/*
 * Returns the bytes that a set of &enum ringtap_context_item bits adds to an
 * event.
 */
static inline u32 ringtap_context_size(u32 items)
{
	u32 item, size = 0;

	for (item = 0; item < RINGTAP_NR_CONTEXT_ITEMS; item++)
		if (items & 1u << item)
			size += ringtap_context_item_size(item);
	return size;
}

#endif /* RINGTAP_CODEC_PLAN_H */
