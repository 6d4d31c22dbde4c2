/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Finds the symbols, strings and print formats that readers need for the events of
 * a trace.dat. Plugins and filters can show any long as a symbol, so every number
 * that could be an address counts, whatever its print format says.
 */
#ifndef RINGTAP_FORMAT_DAT_NEEDS_H
#define RINGTAP_FORMAT_DAT_NEEDS_H

#include "format/dat/address_table.h"
#include "model/trace.h"

#define NEEDS_CACHE_BITS 14

/* A part of a record, with a possible address at every @step bytes. */
struct address_span {
	u32 start;
	u32 end;
	u32 step;
	u32 width;
};

struct class_needs {
	VEC(struct address_span) spans;
};

/**
 * struct dat_needs - what the events so far need
 * @trace: the trace
 * @symbols: its kallsyms
 * @strings: its printk_formats
 * @names: the words in the print formats of the classes that have events
 * @lowest: the lowest address in @symbols and @strings
 * @range: the highest address in them, minus @lowest
 * @by_id: for each class id, NULL until the class has an event
 * @cache: addresses that have been kept, each at the index of its hash
 */
struct dat_needs {
	const struct trace *trace;
	struct address_table symbols;
	struct address_table strings;
	struct map names;
	u64 lowest;
	u64 range;
	struct class_needs *by_id[RINGTAP_EXTENDED_ID];
	u64 cache[1 << NEEDS_CACHE_BITS];
};

struct dat_needs *dat_needs_open(const struct trace *trace);
void dat_needs_print(struct dat_needs *needs, struct buf *kallsyms,
		     struct buf *printk_formats);
void dat_needs_close(struct dat_needs *needs);

/* The slow paths of dat_needs_add(). */
struct class_needs *dat_needs_add_class(struct dat_needs *needs, u16 id);
void dat_needs_add_address(struct dat_needs *needs, u64 address);

/* @record is in this machine's byte order, and its type is @id. */
static __always_inline void dat_needs_add(struct dat_needs *needs, u16 id,
					  const u8 *record, size_t size)
{
	const struct class_needs *class =
		needs->by_id[id] ?: dat_needs_add_class(needs, id);
	size_t i, at;

	for (i = 0; i < class->spans.count; i++) {
		const struct address_span span = class->spans.items[i];
		size_t end = min_u64(span.end, size);

		for (at = span.start; at + span.width <= end; at += span.step) {
			u64 value = span.width == sizeof(u64) ?
					    load_u64(record + at) :
					    load_u32(record + at);

			if (value - needs->lowest <= needs->range)
				dat_needs_add_address(needs, value);
		}
	}
}

static inline bool dat_needs_class(const struct dat_needs *needs,
				   const struct event_class *class)
{
	return needs->by_id[class->plan->id];
}

#endif /* RINGTAP_FORMAT_DAT_NEEDS_H */
