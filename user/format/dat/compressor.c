// SPDX-License-Identifier: GPL-2.0-only
#define ZLIB_CONST
#include <zlib.h>

#include "format/dat/compressor.h"

/*
 * trace-cmd uses level 3 of zstd and 9 of zlib. ringtap's chunks of pages are larger
 * than trace-cmd's, so faster settings give results that are no larger.
 */
static const struct zstd_settings zstd_settings[] = {
	[BLOCK_OF_PAGES] = { .level = 1, .min_match = 7 },
	[BLOCK_OF_TEXT] = { .level = 5 },
};

/* For pages, zlib's level 5 compresses too little, and level 6 is too slow. */
#define ZLIB_GOOD_LENGTH 8
#define ZLIB_MAX_LAZY 64
#define ZLIB_NICE_LENGTH 258
#define ZLIB_MAX_CHAIN 40

/* Returns the version of the library, for the file's header. */
const char *dat_compressor_version(const struct dat_compressor *compressor)
{
	if (compressor->algorithm == DAT_PLAIN)
		return "";
	return compressor->algorithm == DAT_ZSTD ? ZSTD_versionString() :
						   zlibVersion();
}

/* With this much room for the result, zlib fails only for lack of memory. */
static void add_zlib(enum block_kind kind, struct buf *out, const char *data,
		     size_t size)
{
	size_t room = compressBound(size);
	z_stream stream = { .next_in = (const u8 *)data,
			    .avail_in = size,
			    .next_out = (u8 *)buf_reserve(out, room),
			    .avail_out = room };

	if (deflateInit(&stream, Z_BEST_COMPRESSION) != Z_OK)
		check_allocation(NULL);
	if (kind == BLOCK_OF_PAGES)
		deflateTune(&stream, ZLIB_GOOD_LENGTH, ZLIB_MAX_LAZY,
			    ZLIB_NICE_LENGTH, ZLIB_MAX_CHAIN);
	if (deflate(&stream, Z_FINISH) != Z_STREAM_END)
		check_allocation(NULL);
	buf_resize(out, out->size + stream.total_out);
	deflateEnd(&stream);
}

/* Appends the compressed size, the plain size, and the compressed data. */
void dat_compressor_put_block(struct dat_compressor *compressor,
			      enum block_kind kind, struct dat_bytes *out,
			      const char *data, size_t size)
{
	size_t start = out->buf.size;

	dat_put_number(out, 0, sizeof(u32));
	dat_put_number(out, size, sizeof(u32));
	if (compressor->algorithm == DAT_ZLIB)
		add_zlib(kind, &out->buf, data, size);
	else
		zstd_frame_add(&compressor->zstd, zstd_settings[kind],
			       &out->buf, data, size);
	dat_set_number(out, start, out->buf.size - start - 2 * sizeof(u32),
		       sizeof(u32));
}

void dat_compressor_free(struct dat_compressor *compressor)
{
	ZSTD_freeCCtx(compressor->zstd);
}
