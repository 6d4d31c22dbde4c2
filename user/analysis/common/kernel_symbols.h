/* SPDX-License-Identifier: GPL-2.0-only */
/* Names kernel addresses from the symbols in a trace. */
#ifndef RINGTAP_ANALYSIS_COMMON_KERNEL_SYMBOLS_H
#define RINGTAP_ANALYSIS_COMMON_KERNEL_SYMBOLS_H

#include "model/trace.h"

/*
 * Zero the struct at first. @tep is NULL until a name is needed, because a
 * trace.dat may have all of kallsyms although no event has an address.
 */
struct kernel_symbols {
	const char *kallsyms;
	struct tep_handle *tep;
	char unnamed[sizeof("0x0123456789abcdef")];
};

void kernel_symbols_use(struct kernel_symbols *symbols,
			const struct trace *trace);
const char *kernel_symbols_find(struct kernel_symbols *symbols, u64 address);
void kernel_symbols_free(struct kernel_symbols *symbols);

#endif /* RINGTAP_ANALYSIS_COMMON_KERNEL_SYMBOLS_H */
