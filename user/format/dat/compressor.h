/* SPDX-License-Identifier: GPL-2.0-only */
/* Compresses the blocks of a version 7 trace.dat. */
#ifndef RINGTAP_FORMAT_DAT_COMPRESSOR_H
#define RINGTAP_FORMAT_DAT_COMPRESSOR_H

#include "format/dat/bytes.h"
#include "format/dat/constants.h"
#include "util/zstd_frame.h"

enum block_kind {
	BLOCK_OF_PAGES,
	BLOCK_OF_TEXT,
};

/**
 * struct dat_compressor - an algorithm, and its state
 * @algorithm: the caller sets this, and zeros the rest
 * @zstd: libzstd's context, allocated on first use
 */
struct dat_compressor {
	enum dat_compression algorithm;
	ZSTD_CCtx *zstd;
};

const char *dat_compressor_version(const struct dat_compressor *compressor);
void dat_compressor_put_block(struct dat_compressor *compressor,
			      enum block_kind kind, struct dat_bytes *out,
			      const char *data, size_t size);
void dat_compressor_free(struct dat_compressor *compressor);

#endif /* RINGTAP_FORMAT_DAT_COMPRESSOR_H */
