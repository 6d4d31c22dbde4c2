/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Fills in the symbol fields that --symbols adds to events; see
 * schema/symbol_fields.h.
 */
#ifndef RINGTAP_FORMAT_CTF_SYMBOLS_H
#define RINGTAP_FORMAT_CTF_SYMBOLS_H

#include "model/trace.h"
#include "transport/store.h"

struct symbols;

struct symbols *symbols_open(const struct trace *trace);
int symbols_fill_stream(struct symbols *symbols, struct store *store,
			const char *stream_name, u32 tags, u64 *size);
void symbols_close(struct symbols *symbols);

#endif /* RINGTAP_FORMAT_CTF_SYMBOLS_H */
