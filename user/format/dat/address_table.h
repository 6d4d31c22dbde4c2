/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Reduces kallsyms or printk_formats to the lines that some addresses need. For
 * those addresses, libtraceevent finds the same in the result as in the whole text.
 */
#ifndef RINGTAP_FORMAT_DAT_ADDRESS_TABLE_H
#define RINGTAP_FORMAT_DAT_ADDRESS_TABLE_H

#include "util/buf.h"
#include "util/map.h"

/**
 * struct address_line - one symbol or string
 * @address: its address
 * @offset: the start of its line in the text
 * @is_kept: this line itself is needed, and not just any line with its address
 * @is_looked_up: exactly @address is needed; set in the last line that has it
 * @is_end: @address ends a needed symbol; set in the first line that has it
 */
struct address_line {
	u64 address;
	u32 offset;
	bool is_kept;
	bool is_looked_up;
	bool is_end;
};

/**
 * struct address_table - the lines of a text, and which of them are needed
 * @text: the whole text, which must outlive the table
 * @is_symbols: the text is kallsyms, so a line covers the addresses up to the next
 * @keeps_all: all of @text is needed; the caller may set this
 * @lines: in the order in which libtraceevent searches them
 * @recent: the line that the latest search found, or NULL
 */
struct address_table {
	const struct buf *text;
	bool is_symbols;
	bool keeps_all;
	VEC(struct address_line) lines;
	struct address_line *recent;
};

void address_table_init(struct address_table *table, const struct buf *text,
			bool is_symbols);
void address_table_keep(struct address_table *table, u64 address);
void address_table_keep_names(struct address_table *table,
			      const struct map *names);
void address_table_print(const struct address_table *table, struct buf *out);
void address_table_free(struct address_table *table);

#endif /* RINGTAP_FORMAT_DAT_ADDRESS_TABLE_H */
