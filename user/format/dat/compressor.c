// SPDX-License-Identifier: GPL-2.0-only
#include <zlib.h>
#include <zstd.h>

#include "format/dat/compressor.h"

/*
 * ringtap's chunks are larger than trace-cmd's, so these levels give smaller files
 * than its 3 and 9 do, in less time.
 */
#define ZSTD_LEVEL 1
#define ZLIB_LEVEL 6

/* Returns the version of the library, for the file's header. */
const char *compressor_version(const struct compressor *compressor)
{
	if (compressor->algorithm == DAT_PLAIN)
		return "";
	return compressor->algorithm == DAT_ZSTD ? ZSTD_versionString() :
						   zlibVersion();
}

/* With this much room for the result, a library fails only for lack of memory. */
static void add_zlib(struct buf *out, const char *data, size_t size)
{
	unsigned long room = compressBound(size);

	if (compress2((u8 *)buf_reserve(out, room), &room, (const u8 *)data,
		      size, ZLIB_LEVEL) != Z_OK)
		check_allocation(NULL);
	buf_resize(out, out->size + room);
}

static void add_zstd(struct compressor *compressor, struct buf *out,
		     const char *data, size_t size)
{
	size_t room = ZSTD_compressBound(size);

	if (!compressor->zstd) {
		compressor->zstd = check_allocation(ZSTD_createCCtx());
		ZSTD_CCtx_setParameter(compressor->zstd,
				       ZSTD_c_compressionLevel, ZSTD_LEVEL);
		/* Without a checksum, damage could turn into wrong values. */
		ZSTD_CCtx_setParameter(compressor->zstd, ZSTD_c_checksumFlag,
				       1);
	}
	room = ZSTD_compress2(compressor->zstd, buf_reserve(out, room), room,
			      data, size);
	if (ZSTD_isError(room))
		check_allocation(NULL);
	buf_resize(out, out->size + room);
}

/* Appends the compressed size, the plain size, and the compressed data. */
void compressor_put_block(struct compressor *compressor, struct dat_bytes *out,
			  const char *data, size_t size)
{
	size_t start = out->buf.size;

	dat_put_number(out, 0, sizeof(u32));
	dat_put_number(out, size, sizeof(u32));
	if (compressor->algorithm == DAT_ZLIB)
		add_zlib(&out->buf, data, size);
	else
		add_zstd(compressor, &out->buf, data, size);
	dat_set_number(out, start, out->buf.size - start - 2 * sizeof(u32),
		       sizeof(u32));
}

void compressor_free(struct compressor *compressor)
{
	ZSTD_freeCCtx(compressor->zstd);
}
