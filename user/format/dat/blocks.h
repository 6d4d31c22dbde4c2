/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Reads the blocks that versions 6 and 7 of trace.dat share, although each
 * version stores them in a different place.
 */
#ifndef RINGTAP_FORMAT_DAT_BLOCKS_H
#define RINGTAP_FORMAT_DAT_BLOCKS_H

#include "format/dat/file.h"

u32 dat_take_page_size(struct scanner *in);
void dat_read_block(struct scanner *in, u32 id);
void dat_add_extent(struct scanner *in, struct dat_extent extent);

#endif /* RINGTAP_FORMAT_DAT_BLOCKS_H */
