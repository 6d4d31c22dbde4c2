// SPDX-License-Identifier: GPL-2.0-only
/* Validates a plan once, so that the encoder need not do so for each record. */
#include "page.h"
#include "plan.h"

static bool is_element_size(u32 size)
{
	return size == 1 || size == 2 || size == 4 || size == 8;
}

static bool op_is_valid(const struct ringtap_op *op)
{
	bool base_suits_locator = !op->base ||
				  op->base == op->offset + sizeof(u32);

	if (op->offset < RECORD_HEAD_SIZE)
		return false;

	switch (op->kind) {
	case RINGTAP_OP_COPY:
	case RINGTAP_OP_RWBS:
	case RINGTAP_OP_TEXT:
		return op->size && !op->base;
	case RINGTAP_OP_PRIORITY:
	case RINGTAP_OP_GROUP:
		return op->size == sizeof(u32) && !op->base;
	case RINGTAP_OP_TASK:
		return op->size >= RINGTAP_MIN_TASK_SIZE &&
		       op->size <= RINGTAP_MAX_TASK_SIZE && !op->base;
	case RINGTAP_OP_STATE:
		return (op->size == sizeof(u32) || op->size == sizeof(u64)) &&
		       (op->base == RINGTAP_PREEMPTED ||
			op->base == RINGTAP_OLD_PREEMPTED);
	case RINGTAP_OP_BLANK:
		return !op->size && !op->base;
	case RINGTAP_OP_LOC_TEXT:
		return op->size == 1 && base_suits_locator;
	case RINGTAP_OP_LOC_ARRAY:
		return is_element_size(op->size) && base_suits_locator;
	case RINGTAP_OP_TAIL_TEXT:
		return op->size == 1 && !op->base;
	case RINGTAP_OP_TAIL_ARRAY:
		return is_element_size(op->size) && !op->base;
	case RINGTAP_OP_COUNTED_ARRAY:
		return is_element_size(op->size) &&
		       op->base >= RECORD_HEAD_SIZE &&
		       op->base + sizeof(u32) <= op->offset;
	default:
		return false;
	}
}

/* Returns how many bytes the step always reads at its offset in the record. */
static u32 op_fixed_input(const struct ringtap_op *op)
{
	if (op->kind <= RINGTAP_OP_TEXT)
		return op->size;
	return op->kind <= RINGTAP_OP_LOC_ARRAY ? sizeof(u32) : 0;
}

/* Returns the most bytes that the step writes, not counting variable data. */
static u32 op_fixed_output(const struct ringtap_op *op)
{
	switch (op->kind) {
	case RINGTAP_OP_COPY:
	case RINGTAP_OP_PRIORITY:
	case RINGTAP_OP_STATE:
		return op->size;
	case RINGTAP_OP_RWBS:
	case RINGTAP_OP_GROUP:
		return sizeof(u32);
	case RINGTAP_OP_TASK:
	case RINGTAP_OP_TEXT:
		return op->size + 1;
	case RINGTAP_OP_BLANK:
	case RINGTAP_OP_LOC_TEXT:
	case RINGTAP_OP_TAIL_TEXT:
		return 1;
	default:
		/*
		 * An array: its count, and the zeros that pad its last element.
		 */
		return sizeof(u32) + op->size - 1;
	}
}

static bool op_is(const struct ringtap_op *op, u32 kind, u32 offset, u32 size)
{
	return op->kind == kind && op->offset == offset && op->size == size;
}

/* Returns true if ringtap_put_fixed_fields() can run the plan. */
static bool is_fast_plan(const struct ringtap_plan *plan)
{
	const struct ringtap_op *op = plan->ops, *end = op + plan->nr_ops;
	u32 state;

	while (op < end &&
	       (op->kind == RINGTAP_OP_COPY || op->kind == RINGTAP_OP_TEXT))
		op++;
	if (end - op != 3)
		return op == end ||
		       (end - op == 1 && op->kind == RINGTAP_OP_TASK);

	state = op->offset + RINGTAP_MIN_TASK_SIZE;
	return op_is(op, RINGTAP_OP_TASK, op->offset, RINGTAP_MIN_TASK_SIZE) &&
	       op_is(op + 1, RINGTAP_OP_STATE, state, sizeof(long)) &&
	       op_is(op + 2, RINGTAP_OP_TASK, state + sizeof(long),
		     RINGTAP_MIN_TASK_SIZE);
}

/* Lets the ring lane test an entry's type and its size with one comparison. */
static void find_short_sizes(struct ringtap_plan *plan)
{
	u32 words = (plan->min_record + sizeof(u32) - 1) / sizeof(u32);

	plan->min_short_words = words;
	plan->nr_short_sizes = 0;
	if (words > RING_TYPE_MAX_DATA)
		return;
	if (plan->min_fixed_record == plan->min_record)
		plan->nr_short_sizes = RING_TYPE_MAX_DATA - words + 1;
	else if (plan->empty_tail_size == words * sizeof(u32))
		plan->nr_short_sizes = 1;
}

/**
 * ringtap_plan_check() - validate a plan, and compute its size limits
 * @plan: a plan from user space or from a file, which is not trusted
 *
 * Return: true if the plan is safe to give to the encoder.
 */
bool ringtap_plan_check(struct ringtap_plan *plan)
{
	u32 payload = 0, i;
	bool copies_all;

	if (plan->id == RINGTAP_EXTENDED_ID || plan->nr_ops > RINGTAP_MAX_OPS ||
	    plan->flags & ~RINGTAP_EVENT_HIDE_OWN)
		return false;

	plan->min_record = RECORD_HEAD_SIZE;

	plan->has_variable = false;

	for (i = 0; i < plan->nr_ops; i++) {
		const struct ringtap_op *op = &plan->ops[i];
		u32 end = op->offset + op_fixed_input(op);

		if (!op_is_valid(op))
			return false;
		if (end > plan->min_record)
			plan->min_record = end;
		payload += op_fixed_output(op);
		if (op->kind > RINGTAP_OP_TEXT)
			plan->has_variable = true;
	}
	plan->fixed_room = RINGTAP_EXTENDED_HEADER_SIZE + RINGTAP_COMMON_SIZE +
			   payload + RINGTAP_OVERRUN;
	plan->flat_size = plan->min_record - RECORD_HEAD_SIZE;
	plan->min_fixed_record = ~0u;
	if (plan->has_cgroup)
		plan->fixed_room += sizeof(u64);
	else if (payload && is_fast_plan(plan) && payload <= 2 * plan->flat_size)
		plan->min_fixed_record = plan->min_record;
	plan->has_only_tasks = plan->min_fixed_record == plan->min_record &&
			       plan->ops[0].kind == RINGTAP_OP_TASK &&
			       plan->ops[0].offset == RECORD_HEAD_SIZE;

	copies_all = ringtap_plan_match_copies(plan, RECORD_HEAD_SIZE,
					       plan->flat_size, 0, 0);
	plan->empty_tail_size = 0;
	if (copies_all && !plan->has_cgroup && plan->nr_ops == 2 &&
	    plan->ops[1].kind == RINGTAP_OP_TAIL_ARRAY &&
	    plan->ops[1].offset == plan->min_record)
		plan->empty_tail_size = plan->min_record;
	if (!copies_all || plan->nr_ops != 1)
		plan->flat_size = 0;
	find_short_sizes(plan);
	return plan->fixed_room <= RINGTAP_MAX_FIXED_OUTPUT;
}

/* Returns the number of RINGTAP_OP_BLANK steps at the end of the plan. */
u32 ringtap_plan_count_symbol_fields(const struct ringtap_plan *plan)
{
	u32 count = 0;

	while (count < plan->nr_ops &&
	       plan->ops[plan->nr_ops - 1 - count].kind == RINGTAP_OP_BLANK)
		count++;
	return count;
}

/* Returns the number of steps before the trailing RINGTAP_OP_BLANK steps. */
u32 ringtap_plan_count_reads(const struct ringtap_plan *plan)
{
	return plan->nr_ops - ringtap_plan_count_symbol_fields(plan);
}

static bool step_copies(const struct ringtap_plan *plan, u32 step, u32 offset,
			u32 size)
{
	return step < plan->nr_ops &&
	       op_is(&plan->ops[step], RINGTAP_OP_COPY, offset, size);
}

/*
 * Checks that the plan starts by copying @size bytes at @offset and then
 * @next_size bytes at @next_offset. @next_size may be 0. Returns the number of
 * steps that do this, or 0 if the plan starts with anything else.
 */
u32 ringtap_plan_match_copies(const struct ringtap_plan *plan, u32 offset,
			      u32 size, u32 next_offset, u32 next_size)
{
	/* Skip the extra one-byte common field of some PREEMPT_RT kernels. */
	u32 first = offset > RECORD_HEAD_SIZE &&
		    step_copies(plan, 0, RECORD_HEAD_SIZE, 1);

	if (!next_size || offset + size == next_offset)
		return step_copies(plan, first, offset, size + next_size) ?
			       first + 1 :
			       0;
	return step_copies(plan, first, offset, size) &&
			       step_copies(plan, first + 1, next_offset,
					   next_size) ?
		       first + 2 :
		       0;
}
