/* SPDX-License-Identifier: GPL-2.0-only */
/* The symbols of the code that comes and goes: modules, BPF and trampolines. */
#ifndef RINGTAP_CAPTURE_CODE_MAP_H
#define RINGTAP_CAPTURE_CODE_MAP_H

#include "util/buf.h"

/**
 * struct symbol - a line of kallsyms
 * @start: its address
 * @end: the address after it; for a module's, an estimate
 * @text: the rest of the line, which is the type, the name and the owner
 * @is_module: a module owns it
 * @is_gone: the kernel has it no more, and nothing has taken its place
 * @is_new: during an update, the map did not have it, or only as gone
 */
struct symbol {
	u64 start;
	u64 end;
	char *text;
	bool is_module;
	bool is_unloaded;
	bool is_new;
};

/* Sorted by address. */
struct symbol_list {
	struct symbol *items;
	size_t count;
};

/**
 * struct code_map - all zeros is empty
 * @symbols: those that are still at their own addresses
 * @moved: lines of kallsyms for the others
 * @moves: where those are; see model/moves.h
 * @last_tag: of those moves
 * @core_end: the address after the kernel's own symbols; 0 before kallsyms
 * @hears_of_bpf: code_map_report() is told of all code that is no module's
 * @sees_modules: no module comes or goes without a reading of kallsyms
 */
struct code_map {
	struct symbol_list symbols;
	struct buf moved;
	struct buf moves;
	u32 last_tag;
	u64 core_end;
	bool hears_of_bpf;
	bool sees_modules;
};

void code_map_take_kallsyms(struct code_map *map, struct buf *text, u64 since,
			    u64 now);
void code_map_report(struct code_map *map, struct symbol symbol, u64 time);
void code_map_print(const struct code_map *map, struct buf *kallsyms);
void code_map_free(struct code_map *map);

#endif /* RINGTAP_CAPTURE_CODE_MAP_H */
