/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef RINGTAP_FORMAT_DAT_HEADER_WRITER_H
#define RINGTAP_FORMAT_DAT_HEADER_WRITER_H

#include "model/trace.h"

/**
 * struct dat_bytes - a part of a trace.dat under construction
 * @is_foreign: its numbers are in the other byte order
 * @buf: the bytes
 * @buffer_offsets: for each instance, where the offset of its table goes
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
