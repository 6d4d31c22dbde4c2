/* SPDX-License-Identifier: GPL-2.0-only */
/* Runs a plan over one ftrace record. The common cases are inline. */
#ifndef RINGTAP_CODEC_ENCODE_H
#define RINGTAP_CODEC_ENCODE_H

#include "plan.h"
#include "values.h"

/*
 * Copies @size bytes, and returns the end of the output. Fields are short, so
 * this is faster than a call to memcpy(), which could also be traced.
 */
static __always_inline u8 *ringtap_put_bytes(u8 *out, const u8 *in, size_t size)
{
	size_t i;

	if (likely(size >= sizeof(u64))) {
		size_t last = size - sizeof(u64);

		for (i = 0; i < last; i += sizeof(u64))
			store_u64(out + i, load_u64(in + i));
		store_u64(out + last, load_u64(in + last));
	} else if (size >= sizeof(u32)) {
		store_u32(out, load_u32(in));
		store_u32(out + size - sizeof(u32),
			  load_u32(in + size - sizeof(u32)));
	} else if (size) {
		out[0] = in[0];
		out[size / 2] = in[size / 2];
		out[size - 1] = in[size - 1];
	}
	return out + size;
}

/*
 * Copies a string of at most @limit characters, adds a NUL, and returns the end
 * of the output. It may write up to @limit + 1 bytes, even for a short string.
 */
static __always_inline u8 *ringtap_put_text(u8 *out, const u8 *in, size_t limit)
{
	const bool by_words = sizeof(long) == sizeof(u64) && !RINGTAP_BIG_ENDIAN;
	const u64 ones = 0x0101010101010101ull;

	for (; by_words && limit >= sizeof(u64); limit -= sizeof(u64)) {
		u64 word = load_u64(in);
		/*
		 * The lowest set bit of this mask is the top bit of the first
		 * NUL.
		 */
		u64 nuls = (word - ones) & ~word & ones << 7;

		store_u64(out, word);
		if (nuls)
			return out + (unsigned int)__builtin_ctzl(nuls) / 8 + 1;
		in += sizeof(u64);
		out += sizeof(u64);
	}
	for (; limit && *in; limit--)
		*out++ = *in++;
	*out = '\0';
	return out + 1;
}

static __always_inline void ringtap_put_chunk(u8 *out, const u8 *in)
{
	__builtin_memcpy(out, in, RINGTAP_OVERRUN);
}

/*
 * Copies @size bytes in blocks of 16, so it may read and write up to
 * RINGTAP_OVERRUN extra bytes. @size must not be 0.
 */
static __always_inline u8 *ringtap_put_chunks(u8 *out, const u8 *in, size_t size)
{
	const size_t chunk = RINGTAP_OVERRUN;
	size_t i;

	ringtap_put_chunk(out, in);
	if (likely(size <= chunk))
		return out + size;
	ringtap_put_chunk(out + chunk, in + chunk);
	if (size <= 2 * chunk)
		return out + size;
	/* Most records end within the next two blocks, so those need no loop. */
	ringtap_put_chunk(out + 2 * chunk, in + 2 * chunk);
	ringtap_put_chunk(out + size - chunk, in + size - chunk);
	for (i = 3 * chunk; unlikely(i + chunk < size); i += chunk)
		ringtap_put_chunk(out + i, in + i);
	return out + size;
}

/* Adds @change to the priority at @at. */
static __always_inline void ringtap_shift_priority(u8 *at, int change)
{
	store_u32(at, load_u32(at) + change);
}

/*
 * Runs a RINGTAP_OP_TASK step. It may read and write up to RINGTAP_OVERRUN
 * extra bytes.
 */
static __always_inline u8 *ringtap_put_task(u8 *out, const u8 *in, size_t size)
{
	out = ringtap_put_text(out, in, RINGTAP_COMM_SIZE);
	in += RINGTAP_COMM_SIZE;
	store_u32(out, load_u32(in));
	store_u32(out + sizeof(u32),
		  load_u32(in + sizeof(u32)) - RINGTAP_PRIORITY_OFFSET);
	__builtin_memcpy(out + sizeof(u64), in + sizeof(u64),
			 __builtin_constant_p(size) ?
				 size - RINGTAP_MIN_TASK_SIZE :
				 sizeof(u64));
	return out + size - RINGTAP_COMM_SIZE;
}

/* Runs the three steps of sched_switch: a task, the step @state, and a task. */
static __always_inline u8 *ringtap_put_switch(u8 *out, const u8 *in,
					      const struct ringtap_op *state)
{
	unsigned long value;

	out = ringtap_put_task(out, in, RINGTAP_MIN_TASK_SIZE);
	in += RINGTAP_MIN_TASK_SIZE;
	__builtin_memcpy(&value, in, sizeof(value));
	value = ringtap_state_to_lttng(value, state->base);
	__builtin_memcpy(out, &value, sizeof(value));
	return ringtap_put_task(out + sizeof(value), in + sizeof(value),
				RINGTAP_MIN_TASK_SIZE);
}

/*
 * A faster ringtap_put_fields(). The record must have at least
 * @plan->min_fixed_record bytes, and RINGTAP_OVERRUN more bytes after it must
 * be readable.
 */
static __always_inline u8 *
ringtap_put_fixed_fields(u8 *out, const struct ringtap_plan *plan,
			 const u8 *record)
{
	const struct ringtap_op *op = plan->ops, *end = op + plan->nr_ops;

	/* Most plans have nothing but copies, with padding between them. */
	while (likely(op->kind == RINGTAP_OP_COPY)) {
		out = ringtap_put_chunks(out, record + op->offset, op->size);
		if (++op == end)
			return out;
	}
	do {
		const u8 *in = record + op->offset;

		if (op->kind == RINGTAP_OP_TASK)
			return op + 1 == end ?
				       ringtap_put_task(out, in, op->size) :
				       ringtap_put_switch(out, in, op + 1);
		if (op->kind == RINGTAP_OP_COPY)
			out = ringtap_put_chunks(out, in, op->size);
		else
			out = ringtap_put_text(out, in, op->size);
	} while (++op != end);
	return out;
}

/* Returns true if ringtap_put_fields_fast() can encode a record of @size. */
static __always_inline bool
ringtap_fits_fast_path(const struct ringtap_plan *plan, size_t size)
{
	return likely(size >= plan->min_fixed_record) ||
	       (size && size == plan->empty_tail_size);
}

/*
 * Encodes a record without variable data. That includes a record whose trailing
 * array is empty, as is usual for the function tracers on newer kernels.
 * RINGTAP_OVERRUN bytes after the record must be readable.
 */
static __always_inline u8 *
ringtap_put_fields_fast(u8 *out, const struct ringtap_plan *plan,
			const u8 *record)
{
	if (likely(plan->flat_size))
		return ringtap_put_chunks(out, record + RECORD_HEAD_SIZE,
					  plan->flat_size);
	if (plan->has_only_tasks && plan->nr_ops == 1)
		return ringtap_put_task(out, record + RECORD_HEAD_SIZE,
					plan->ops[0].size);
	if (plan->has_only_tasks)
		return ringtap_put_switch(out, record + RECORD_HEAD_SIZE,
					  &plan->ops[1]);
	if (!plan->empty_tail_size)
		return ringtap_put_fixed_fields(out, plan, record);

	out = ringtap_put_chunks(out, record + RECORD_HEAD_SIZE,
				 plan->empty_tail_size - RECORD_HEAD_SIZE);
	store_u32(out, 0);
	return out + sizeof(u32);
}

size_t ringtap_event_room(const struct ringtap_plan *plan, const u8 *record,
			  size_t size);
u8 *ringtap_put_fields(u8 *out, const struct ringtap_plan *plan,
		       const u8 *record, size_t size);

static __always_inline u8 *ringtap_put_common(u8 *out, const u8 *record)
{
	store_u16(out, load_u16(record + RECORD_FLAGS));
	store_u32(out + sizeof(u16), load_u32(record + RECORD_TID));
	return out + RINGTAP_COMMON_SIZE;
}

#endif /* RINGTAP_CODEC_ENCODE_H */
