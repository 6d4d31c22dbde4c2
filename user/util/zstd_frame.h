/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef RINGTAP_UTIL_ZSTD_FRAME_H
#define RINGTAP_UTIL_ZSTD_FRAME_H

#include <zstd.h>

#include "util/buf.h"

/* Each member is a parameter of libzstd, for which 0 selects the default. */
struct zstd_settings {
	int level;
	int min_match;
};

void zstd_frame_add(ZSTD_CCtx **context, struct zstd_settings settings,
		    struct buf *out, const void *data, size_t size);

#endif /* RINGTAP_UTIL_ZSTD_FRAME_H */
