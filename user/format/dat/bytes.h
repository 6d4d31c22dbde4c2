/* SPDX-License-Identifier: GPL-2.0-only */
/* Builds a part of a trace.dat in memory, in either byte order. */
#ifndef RINGTAP_FORMAT_DAT_BYTES_H
#define RINGTAP_FORMAT_DAT_BYTES_H

#include "util/buf.h"

/**
 * struct dat_bytes - a part of a trace.dat under construction
 * @is_foreign: write numbers in the non-native byte order
 * @buf: the bytes
 */
struct dat_bytes {
	bool is_foreign;
	struct buf buf;
};

void dat_set_number(struct dat_bytes *out, size_t at, u64 value, size_t size);
void dat_put_number(struct dat_bytes *out, u64 value, size_t size);
void dat_put_string(struct dat_bytes *out, const char *text);
void dat_put_text(struct dat_bytes *out, const struct buf *text,
		  size_t length_size);

#endif /* RINGTAP_FORMAT_DAT_BYTES_H */
