// SPDX-License-Identifier: GPL-2.0-only
#include <zlib.h>
#include <zstd.h>

#include "format/dat/compressor.h"

/*
 * trace-cmd uses level 3 of zstd and 9 of zlib. ringtap's chunks of pages are larger
 * than trace-cmd's, so faster levels do as well for them. A minimum match of 0 is
 * the default of the level.
 */
static const struct effort {
	int zstd_level;
	int zstd_min_match;
	int zlib_level;
} efforts[] = {
	[BLOCK_OF_PAGES] = { 1, 7, 7 },
	[BLOCK_OF_TEXT] = { 5, 0, 9 },
};

/* Returns the version of the library, for the file's header. */
const char *compressor_version(const struct compressor *compressor)
{
	if (compressor->algorithm == DAT_PLAIN)
		return "";
	return compressor->algorithm == DAT_ZSTD ? ZSTD_versionString() :
						   zlibVersion();
}

/* With this much room for the result, a library fails only for lack of memory. */
static void add_zlib(const struct effort *effort, struct buf *out,
		     const char *data, size_t size)
{
	unsigned long room = compressBound(size);

	if (compress2((u8 *)buf_reserve(out, room), &room, (const u8 *)data,
		      size, effort->zlib_level) != Z_OK)
		check_allocation(NULL);
	buf_resize(out, out->size + room);
}

static void add_zstd(ZSTD_CCtx *zstd, const struct effort *effort,
		     struct buf *out, const char *data, size_t size)
{
	size_t room = ZSTD_compressBound(size);

	ZSTD_CCtx_setParameter(zstd, ZSTD_c_compressionLevel,
			       effort->zstd_level);
	ZSTD_CCtx_setParameter(zstd, ZSTD_c_minMatch, effort->zstd_min_match);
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
		add_zlib(&efforts[kind], &out->buf, data, size);
	} else {
		compressor->zstd = compressor->zstd ?:
					   check_allocation(ZSTD_createCCtx());
		add_zstd(compressor->zstd, &efforts[kind], &out->buf, data,
			 size);
	}
	dat_set_number(out, start, out->buf.size - start - 2 * sizeof(u32),
		       sizeof(u32));
}

void compressor_free(struct compressor *compressor)
{
	ZSTD_freeCCtx(compressor->zstd);
}
