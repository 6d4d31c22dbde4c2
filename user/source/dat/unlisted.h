/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef RINGTAP_SOURCE_DAT_UNLISTED_H
#define RINGTAP_SOURCE_DAT_UNLISTED_H

#include "source/dat/file.h"

void dat_find_unlisted(struct scanner *in, u32 instance, bool is_compressed);

#endif /* RINGTAP_SOURCE_DAT_UNLISTED_H */
