// SPDX-License-Identifier: GPL-2.0-only
/* Runs a plan backwards: from a CTF event to an ftrace record. */
#include <stdint.h>

#include "codec/encode.h"
#include "schema/decode.h"

/* Finds a string's or an array's bytes. Returns what follows them, or NULL. */
static const u8 *take_data(const struct ringtap_op *op, const u8 **data,
			   const u8 *end, size_t *size)
{
	const u8 *nul;
	u64 bytes;

	switch (op->kind) {
	case RINGTAP_OP_COPY:
		bytes = op->size;
		break;
	case RINGTAP_OP_TEXT:
	case RINGTAP_OP_LOC_TEXT:
	case RINGTAP_OP_TAIL_TEXT:
		nul = memchr(*data, '\0', end - *data);
		if (!nul)
			return NULL;
		bytes = nul + 1 - *data;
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

static bool place_variable(const struct ringtap_op *op, const u8 *data,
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

/**
 * decode_event() - rebuild the ftrace record of a CTF event
 * @class: the event's class
 * @in: what follows the event's header; not trusted
 * @end: end of the packet
 * @record: gets the record, with zeros in its holes
 *
 * Return: the end of the event, or NULL if it is malformed.
 */
const u8 *decode_event(const struct event_class *class, const u8 *in,
		       const u8 *end, struct buf *record)
{
	const struct ringtap_plan *plan = class->plan;
	size_t context =
		RINGTAP_COMMON_SIZE +
		(class->context ? ringtap_context_size(class->context) : 0);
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

		in = take_data(op, &data, end, &size);
		if (!in)
			return NULL;
		if (op->kind > RINGTAP_OP_TEXT) {
			if (!place_variable(op, data, size, record))
				return NULL;
			continue;
		}

		/* The NUL is there already, or else the text fills its array. */
		size -= op->kind == RINGTAP_OP_TEXT;
		if (size > op->size)
			return NULL;
		ringtap_put_bytes((u8 *)record->data + op->offset, data, size);
	}
	return in;
}
