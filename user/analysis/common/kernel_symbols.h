/* SPDX-License-Identifier: GPL-2.0-only */
/* Names kernel addresses from the symbols in a trace. */
#ifndef RINGTAP_ANALYSIS_COMMON_KERNEL_SYMBOLS_H
#define RINGTAP_ANALYSIS_COMMON_KERNEL_SYMBOLS_H

#include "model/trace.h"

/* A zeroed struct has no symbols. */
struct kernel_symbols {
	struct tep_handle *tep;
	char unnamed[sizeof("0x0123456789abcdef")];
};

void kernel_symbols_load(struct kernel_symbols *symbols,
			 const struct trace *trace);
const char *kernel_symbols_find(struct kernel_symbols *symbols, u64 address);
void kernel_symbols_free(struct kernel_symbols *symbols);

#endif /* RINGTAP_ANALYSIS_COMMON_KERNEL_SYMBOLS_H */
