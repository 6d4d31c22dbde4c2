/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Tracks the symbols of code that can be unloaded: modules, BPF and
 * trampolines.
 */
#ifndef RINGTAP_CAPTURE_CODE_MAP_H
#define RINGTAP_CAPTURE_CODE_MAP_H

#include "util/buf.h"

/**
 * struct symbol - a line of kallsyms
 * @start: the symbol's address
 * @end: the first address after the symbol; an estimate for a module's symbol
 * @text: the rest of the line: the type, the name and the owner
 * @is_module: the symbol belongs to a module
 * @is_unloaded: the code was unloaded, and no other code has reused its address
 * @is_new: during an update: the map lacked the symbol, or had it as unloaded
 */
struct symbol {
	u64 start;
	u64 end;
	char *text;
	bool is_module;
	bool is_unloaded;
	bool is_new;
};

/* The symbols are sorted by address. */
struct symbol_list {
	struct symbol *items;
	size_t count;
};

/**
 * struct code_map - the symbols seen during a recording; empty if zeroed
 * @symbols: the symbols that are still at their real addresses
 * @moved: kallsyms lines, with tagged addresses, for code whose memory was
 *         reused
 * @moves: an array of &struct move that leads to @moved; see model/moves.h
 * @last_tag: the last tag used in @moves
 * @core_end: the first address after the core kernel's symbols; 0 until
 *            kallsyms is read
 * @has_bpf_reports: code_map_report() is called for all code outside modules
 * @tracks_modules: kallsyms is read each time a module is loaded or unloaded
 */
struct code_map {
	struct symbol_list symbols;
	struct buf moved;
	struct buf moves;
	u32 last_tag;
	u64 core_end;
	bool has_bpf_reports;
	bool tracks_modules;
};

void code_map_take_kallsyms(struct code_map *map, struct buf *text, u64 since,
			    u64 now);
void code_map_report(struct code_map *map, struct symbol symbol, u64 time);
void code_map_print(const struct code_map *map, struct buf *kallsyms);
void code_map_free(struct code_map *map);

#endif /* RINGTAP_CAPTURE_CODE_MAP_H */
