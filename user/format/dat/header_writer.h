/* SPDX-License-Identifier: GPL-2.0-only */
/* Builds the header and the tables of CPUs of a version 6 trace.dat. */
#ifndef RINGTAP_FORMAT_DAT_HEADER_WRITER_H
#define RINGTAP_FORMAT_DAT_HEADER_WRITER_H

#include "model/trace.h"

/**
 * struct dat_bytes - a part of a trace.dat under construction
 * @is_foreign: write numbers in the non-native byte order
 * @buf: the bytes
 * @buffer_offsets: for each instance, the position in @buf of the placeholder
 *                  for its table's offset
 */
struct dat_bytes {
	bool is_foreign;
	struct buf buf;
	VEC(size_t) buffer_offsets;
};

void dat_put_number(struct dat_bytes *out, u64 value, size_t size);
void dat_header_print(struct dat_bytes *out, const struct trace *trace);
void dat_table_print(struct dat_bytes *out, const struct trace *trace,
		     u32 instance, u64 start);

#endif /* RINGTAP_FORMAT_DAT_HEADER_WRITER_H */
