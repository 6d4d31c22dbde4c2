/* SPDX-License-Identifier: GPL-2.0-only */
/* Recovers pages that no table of CPUs lists in a version 7 trace.dat. */
#ifndef RINGTAP_FORMAT_DAT_UNLISTED_H
#define RINGTAP_FORMAT_DAT_UNLISTED_H

#include "format/dat/file.h"

void dat_find_unlisted(struct scanner *in, u32 instance, bool is_compressed);

#endif /* RINGTAP_FORMAT_DAT_UNLISTED_H */
