/* SPDX-License-Identifier: GPL-2.0-only */
/* Names kernel addresses, and formats trace_printk(), from the tables in a trace. */
#ifndef RINGTAP_ANALYSIS_COMMON_KERNEL_SYMBOLS_H
#define RINGTAP_ANALYSIS_COMMON_KERNEL_SYMBOLS_H

#include "model/event.h"

/**
 * struct kernel_symbols - the tables of one trace; zero the struct at first
 * @trace: the trace, which the caller owns
 * @tep: It is NULL until a name is needed, because a trace.dat may have all of
 *       kallsyms although no event has an address.
 * @message_classes: the classes of trace_printk() that have been seen
 * @record: a copy of a message's record, padded for libtraceevent
 * @message: the text of the last message
 * @unnamed: the text of the last address that had no name
 */
struct kernel_symbols {
	const struct trace *trace;
	struct tep_handle *tep;
	VEC(u32) message_classes;
	struct buf record;
	struct trace_seq message;
	char unnamed[sizeof("0x0123456789abcdef")];
};

void kernel_symbols_use(struct kernel_symbols *symbols,
			const struct trace *trace);
const char *kernel_symbols_name(struct kernel_symbols *symbols, u64 address);
const char *kernel_symbols_find(struct kernel_symbols *symbols, u64 address);
const char *kernel_symbols_at(struct kernel_symbols *symbols, u64 address,
			      u64 ticks);
const char *kernel_symbols_message(struct kernel_symbols *symbols,
				   const struct event *event);
void kernel_symbols_free(struct kernel_symbols *symbols);

#endif /* RINGTAP_ANALYSIS_COMMON_KERNEL_SYMBOLS_H */
