// SPDX-License-Identifier: GPL-2.0-only
#include "util/zstd_frame.h"

/*
 * Appends @data to @out as one frame. The first call allocates *@context, which the
 * caller frees with ZSTD_freeCCtx().
 */
void zstd_frame_add(ZSTD_CCtx **context, struct zstd_settings settings,
		    struct buf *out, const void *data, size_t size)
{
	ZSTD_CCtx *zstd = *context ?: check_allocation(ZSTD_createCCtx());
	size_t room = ZSTD_compressBound(size);

	*context = zstd;
	ZSTD_CCtx_setParameter(zstd, ZSTD_c_compressionLevel, settings.level);
	ZSTD_CCtx_setParameter(zstd, ZSTD_c_minMatch, settings.min_match);
	/* Without a checksum, damage could turn into wrong values. */
	ZSTD_CCtx_setParameter(zstd, ZSTD_c_checksumFlag, true);
	size = ZSTD_compress2(zstd, buf_reserve(out, room), room, data, size);
	/* The result always fits, so only a lack of memory can be the cause. */
	if (ZSTD_isError(size))
		check_allocation(NULL);
	buf_resize(out, out->size + size);
}
