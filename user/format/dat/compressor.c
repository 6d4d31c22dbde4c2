// SPDX-License-Identifier: GPL-2.0-only
#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>

#include "format/dat/compressor.h"

/*
 * trace-cmd uses level 3 of zstd and 9 of zlib. ringtap's chunks of pages are larger
 * than trace-cmd's, so faster settings give results that are no larger.
 */
#define ZSTD_TEXT_LEVEL 5
#define ZSTD_PAGES_LEVEL 1
#define ZSTD_PAGES_MIN_MATCH 7
/* For pages, zlib's level 5 compresses too little, and level 6 is too slow. */
#define ZLIB_GOOD_LENGTH 8
#define ZLIB_MAX_LAZY 64
#define ZLIB_NICE_LENGTH 258
#define ZLIB_MAX_CHAIN 40

/* Returns the version of the library, for the file's header. */
const char *compressor_version(const struct compressor *compressor)
{
	if (compressor->algorithm == DAT_PLAIN)
		return "";
	return compressor->algorithm == DAT_ZSTD ? ZSTD_versionString() :
						   zlibVersion();
}

/* With this much room for the result, a library fails only for lack of memory. */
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

static void add_zstd(ZSTD_CCtx *zstd, enum block_kind kind, struct buf *out,
		     const char *data, size_t size)
{
	size_t room = ZSTD_compressBound(size);
	bool is_pages = kind == BLOCK_OF_PAGES;

	ZSTD_CCtx_setParameter(zstd, ZSTD_c_compressionLevel,
			       is_pages ? ZSTD_PAGES_LEVEL : ZSTD_TEXT_LEVEL);
	ZSTD_CCtx_setParameter(zstd, ZSTD_c_minMatch,
			       is_pages ? ZSTD_PAGES_MIN_MATCH : 0);
	/* Without a checksum, damage could turn into wrong values. */
	ZSTD_CCtx_setParameter(zstd, ZSTD_c_checksumFlag, 1);
	room = ZSTD_compress2(zstd, buf_reserve(out, room), room, data, size);
	if (ZSTD_isError(room))
		check_allocation(NULL);
	buf_resize(out, out->size + room);
}

/* Appends the compressed size, the plain size, and the compressed data. */
void compressor_put_block(struct compressor *compressor, enum block_kind kind,
			  struct dat_bytes *out, const char *data, size_t size)
{
	size_t start = out->buf.size;

	dat_put_number(out, 0, sizeof(u32));
	dat_put_number(out, size, sizeof(u32));
	if (compressor->algorithm == DAT_ZLIB) {
		add_zlib(kind, &out->buf, data, size);
	} else {
		compressor->zstd = compressor->zstd ?:
					   check_allocation(ZSTD_createCCtx());
		add_zstd(compressor->zstd, kind, &out->buf, data, size);
	}
	dat_set_number(out, start, out->buf.size - start - 2 * sizeof(u32),
		       sizeof(u32));
}

void compressor_free(struct compressor *compressor)
{
	ZSTD_freeCCtx(compressor->zstd);
}
