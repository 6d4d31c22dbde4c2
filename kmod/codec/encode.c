// SPDX-License-Identifier: GPL-2.0-only
/*
 * The general encoder. It runs any plan on any record, and checks the offsets
 * and lengths that are read from the record.
 */
#include "encode.h"

struct span {
	size_t start;
	size_t size;
};

static bool find_data(const struct ringtap_op *op, const u8 *record,
		      size_t size, struct span *data)
{
	u64 counted;
	u32 locator;

	if (op->kind == RINGTAP_OP_LOC_TEXT ||
	    op->kind == RINGTAP_OP_LOC_ARRAY) {
		locator = load_u32(record + op->offset);
		data->size = locator >> 16;
		/*
		 * A dynamic event that fails to fetch its data leaves a size of
		 * 0 and an arbitrary offset, so ignore the offset of empty
		 * data.
		 */
		data->start = data->size ? op->base + (locator & 0xffff) : 0;
		return data->start + data->size <= size;
	}

	data->start = op->offset;
	data->size = size - op->offset;
	if (op->kind == RINGTAP_OP_COUNTED_ARRAY) {
		counted = (u64)load_u32(record + op->base) * op->size;
		if (counted < data->size)
			data->size = counted;
		data->size &= ~(size_t)(op->size - 1);
	}
	return true;
}

static u8 *put_array(u8 *out, const u8 *in, size_t size, u32 element_size)
{
	u32 count = (size + element_size - 1) >> __builtin_ctz(element_size);

	store_u32(out, count);
	out = ringtap_put_bytes(out + sizeof(count), in, size);
	for (; size & (element_size - 1); size++)
		*out++ = 0;
	return out;
}

static u8 *put_u32(u8 *out, u32 value)
{
	store_u32(out, value);
	return out + sizeof(value);
}

static u8 *put_fixed(u8 *out, const struct ringtap_plan *plan,
		     const struct ringtap_op *op, const u8 *in)
{
	switch (op->kind) {
	case RINGTAP_OP_PRIORITY:
		return put_u32(out, load_u32(in) - RINGTAP_PRIORITY_OFFSET);
	case RINGTAP_OP_TASK:
		out = ringtap_put_text(out, in, RINGTAP_COMM_SIZE);
		ringtap_put_bytes(out, in + RINGTAP_COMM_SIZE,
				  op->size - RINGTAP_COMM_SIZE);
		ringtap_shift_priority(out + sizeof(u32),
				       -RINGTAP_PRIORITY_OFFSET);
		return out + op->size - RINGTAP_COMM_SIZE;
	case RINGTAP_OP_STATE:
		if (op->size == sizeof(u32))
			return put_u32(out, ringtap_state_to_lttng(load_u32(in),
								   op->base));
		store_u64(out, ringtap_state_to_lttng(load_u64(in), op->base));
		return out + sizeof(u64);
	case RINGTAP_OP_RWBS:
		return put_u32(out, ringtap_rwbs_flags(in, op->size));
	case RINGTAP_OP_GROUP:
		return put_u32(out,
			       ringtap_find_group(plan->groups, load_u32(in)));
	case RINGTAP_OP_BLANK:
		*out = '\0';
		return out + 1;
	default:
		return ringtap_put_text(out, in, op->size);
	}
}

/**
 * ringtap_event_room() - check a record against its plan, and size its event
 * @plan: a plan that has passed ringtap_plan_check()
 * @record: an ftrace record
 * @size: length of @record in bytes
 *
 * The event can be larger than the record, because several locators may point
 * to the same data. Dynamic events leave such locators after a fault.
 *
 * Return: an upper bound on the size of the CTF event, or 0 if the record is
 *         malformed.
 */
size_t ringtap_event_room(const struct ringtap_plan *plan, const u8 *record,
			  size_t size)
{
	size_t room = plan->fixed_room;
	struct span data;
	u32 i;

	if (size < plan->min_record)
		return 0;
	for (i = 0; plan->has_variable && i < plan->nr_ops; i++) {
		if (plan->ops[i].kind <= RINGTAP_OP_TEXT)
			continue;
		if (!find_data(&plan->ops[i], record, size, &data))
			return 0;
		room += data.size;
	}
	return room;
}

/*
 * Writes the payload of an event, and returns the end of the output. The caller
 * must first check the record, and size the output, with ringtap_event_room().
 */
u8 *ringtap_put_fields(u8 *out, const struct ringtap_plan *plan,
		       const u8 *record, size_t size)
{
	const struct ringtap_op *op = plan->ops, *end = op + plan->nr_ops;
	struct span data;

	for (; op < end; op++) {
		if (op->kind == RINGTAP_OP_COPY) {
			out = ringtap_put_bytes(out, record + op->offset,
						op->size);
			continue;
		}
		if (op->kind <= RINGTAP_OP_TEXT) {
			out = put_fixed(out, plan, op, record + op->offset);
			continue;
		}

		find_data(op, record, size, &data);
		if (op->kind == RINGTAP_OP_LOC_TEXT ||
		    op->kind == RINGTAP_OP_TAIL_TEXT)
			out = ringtap_put_text(out, record + data.start,
					       data.size);
		else
			out = put_array(out, record + data.start, data.size,
					op->size);
	}
	return out;
}
