/* SPDX-License-Identifier: GPL-2.0-only */
/* Compresses the blocks of a version 7 trace.dat. */
#ifndef RINGTAP_FORMAT_DAT_COMPRESSOR_H
#define RINGTAP_FORMAT_DAT_COMPRESSOR_H

#include "format/dat/bytes.h"
#include "format/dat/constants.h"

enum block_kind {
	BLOCK_OF_PAGES,
	BLOCK_OF_TEXT,
};

/**
 * struct compressor - an algorithm, and its state
 * @algorithm: the caller sets this, and zeros the rest
 * @zstd: libzstd's context, allocated on first use
 */
struct compressor {
	enum dat_compression algorithm;
	void *zstd;
};

const char *compressor_version(const struct compressor *compressor);
void compressor_put_block(struct compressor *compressor, enum block_kind kind,
			  struct dat_bytes *out, const char *data, size_t size);
void compressor_free(struct compressor *compressor);

#endif /* RINGTAP_FORMAT_DAT_COMPRESSOR_H */
