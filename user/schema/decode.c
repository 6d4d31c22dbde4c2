// SPDX-License-Identifier: GPL-2.0-only
/* Runs a plan backwards: from a CTF event to an ftrace record. */
#include <stdint.h>

#include "codec/encode.h"
#include "schema/decode.h"

/*
 * Finds the data that @op wrote at *@data, and sets *@size to its size. For an
 * array, moves *@data past the element count. Returns the first byte after the
 * data, or NULL if the data is truncated or too large.
 */
static __always_inline const u8 *find_data(const struct ringtap_op *op,
					   const u8 **data, const u8 *end,
					   size_t *size)
{
	const u8 *nul;
	u64 bytes;

	switch (op->kind) {
	case RINGTAP_OP_COPY:
	case RINGTAP_OP_PRIORITY:
	case RINGTAP_OP_STATE:
		bytes = op->size;
		break;
	case RINGTAP_OP_RWBS:
	case RINGTAP_OP_GROUP:
		bytes = sizeof(u32);
		break;
	case RINGTAP_OP_TASK:
	case RINGTAP_OP_BLANK:
	case RINGTAP_OP_TEXT:
	case RINGTAP_OP_LOC_TEXT:
	case RINGTAP_OP_TAIL_TEXT:
		nul = memchr(*data, '\0', end - *data);
		if (!nul)
			return NULL;
		bytes = nul + 1 - *data;
		if (op->kind == RINGTAP_OP_TASK)
			bytes += op->size - RINGTAP_COMM_SIZE;
		break;
	default:
		if ((size_t)(end - *data) < sizeof(u32))
			return NULL;
		bytes = (u64)load_u32(*data) * op->size;
		*data += sizeof(u32);
	}
	if (bytes > (size_t)(end - *data) || bytes > MAX_RECORD_SIZE)
		return NULL;
	*size = bytes;
	return *data + bytes;
}

static bool restore_variable(const struct ringtap_op *op, const u8 *data,
			     size_t size, struct buf *record)
{
	size_t offset = op->offset;

	if (op->kind == RINGTAP_OP_LOC_TEXT ||
	    op->kind == RINGTAP_OP_LOC_ARRAY) {
		offset = record->size;
		if (offset - op->base > UINT16_MAX || size > UINT16_MAX)
			return false;
		store_u32(record->data + op->offset,
			  size << 16 | (offset - op->base));
	}
	if (offset + size > record->size)
		buf_resize(record, offset + size);
	memcpy(record->data + offset, data, size);
	return true;
}

/*
 * Copies @text without its NUL. @out is already zeroed, and a text that fills
 * the whole array has no NUL in the record.
 */
static bool restore_text(u8 *out, size_t room, const u8 *text, size_t size)
{
	if (size - 1 > room)
		return false;
	ringtap_put_bytes(out, text, size - 1);
	return true;
}

static bool restore_fixed(const struct ringtap_op *op, const u8 *data,
			  size_t size, u8 *out)
{
	size_t rest;

	switch (op->kind) {
	case RINGTAP_OP_COPY:
		ringtap_put_bytes(out, data, size);
		return true;
	case RINGTAP_OP_PRIORITY:
		store_u32(out, load_u32(data) + RINGTAP_PRIORITY_OFFSET);
		return true;
	case RINGTAP_OP_TASK:
		rest = op->size - RINGTAP_COMM_SIZE;
		ringtap_put_bytes(out + RINGTAP_COMM_SIZE, data + size - rest,
				  rest);
		ringtap_shift_priority(out + RINGTAP_COMM_SIZE + sizeof(u32),
				       RINGTAP_PRIORITY_OFFSET);
		return restore_text(out, RINGTAP_COMM_SIZE, data, size - rest);
	case RINGTAP_OP_STATE:
		if (size == sizeof(u32))
			store_u32(out, ringtap_state_to_ftrace(load_u32(data),
							       op->base));
		else
			store_u64(out, ringtap_state_to_ftrace(load_u64(data),
							       op->base));
		return true;
	case RINGTAP_OP_TEXT:
		return restore_text(out, op->size, data, size);
	default:
		/* The other steps add fields that the record does not have. */
		return true;
	}
}

/* Returns the number of bytes between an event's header and its payload. */
static size_t head_size(const struct event_class *class)
{
	return RINGTAP_COMMON_SIZE +
	       (class->context ? ringtap_context_size(class->context) : 0);
}

/**
 * decode_event() - rebuild the ftrace record of a CTF event
 * @class: the event's class
 * @in: the bytes after the event's header; they may be malformed
 * @end: the end of the packet
 * @record: receives the record, with zeros in its padding
 *
 * Return: the end of the event, or NULL if it is malformed.
 */
const u8 *decode_event(const struct event_class *class, const u8 *in,
		       const u8 *end, struct buf *record)
{
	const struct ringtap_plan *plan = class->plan;
	size_t context = head_size(class);
	const struct ringtap_op *op;

	if ((size_t)(end - in) < context)
		return NULL;
	buf_resize(record, plan->min_record);
	memset(record->data, 0, plan->min_record);
	store_u16(record->data + RECORD_TYPE, plan->id);
	memcpy(record->data + RECORD_FLAGS, in, RINGTAP_COMMON_SIZE);
	in += context;

	for (op = plan->ops; op < plan->ops + plan->nr_ops; op++) {
		const u8 *data = in;
		size_t size;

		in = find_data(op, &data, end, &size);
		if (!in)
			return NULL;
		/*
		 * Two consecutive steps can encode the same string. Restore the
		 * string only once.
		 */
		if (op->kind == RINGTAP_OP_LOC_TEXT && op > plan->ops &&
		    op[-1].kind == op->kind && op[-1].offset == op->offset)
			continue;
		if (op->kind > RINGTAP_OP_TEXT ?
			    !restore_variable(op, data, size, record) :
			    !restore_fixed(op, data, size,
					   (u8 *)record->data + op->offset))
			return NULL;
	}
	return in;
}

static const u8 *skip_steps(const struct event_class *class, u32 nr_ops,
			    const u8 *in, const u8 *end)
{
	size_t size = head_size(class);
	u32 i;

	if ((size_t)(end - in) < size)
		return NULL;
	in += size;
	for (i = 0; in && i < nr_ops; i++) {
		const u8 *data = in;

		in = find_data(&class->plan->ops[i], &data, end, &size);
	}
	return in;
}

/* Like decode_event(), for a caller that does not need the record. */
const u8 *decode_skip_event(const struct event_class *class, const u8 *in,
			    const u8 *end)
{
	return skip_steps(class, class->plan->nr_ops, in, end);
}

/*
 * Returns the start of the strings that --symbols appends to an event. Call
 * this only for an event that decode_event() has accepted.
 */
const u8 *decode_find_symbol_fields(const struct event_class *class,
				    const u8 *in, const u8 *end)
{
	return skip_steps(class, ringtap_plan_count_reads(class->plan), in,
			  end);
}
