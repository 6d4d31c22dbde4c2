// SPDX-License-Identifier: GPL-2.0-only
#include <stdio.h>

#include "analysis/common/kernel_symbols.h"

/* Replaces the symbols with those of @trace, which must stay open for lookups. */
void kernel_symbols_use(struct kernel_symbols *symbols,
			const struct trace *trace)
{
	kernel_symbols_free(symbols);
	symbols->kallsyms = buf_text(&trace->texts[TEXT_KALLSYMS]);
}

/* Returns the function's name, or the address in hex, until the next call. */
const char *kernel_symbols_find(struct kernel_symbols *symbols, u64 address)
{
	const char *name;

	if (!symbols->tep) {
		symbols->tep = check_allocation(tep_alloc());
		tep_parse_kallsyms(symbols->tep, symbols->kallsyms);
	}
	name = tep_find_function(symbols->tep, address);
	if (name)
		return name;
	snprintf(symbols->unnamed, sizeof(symbols->unnamed), "0x%llx", address);
	return symbols->unnamed;
}

void kernel_symbols_free(struct kernel_symbols *symbols)
{
	tep_free(symbols->tep);
	symbols->tep = NULL;
}
