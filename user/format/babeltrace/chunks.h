/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Makes one trace of the chunks of a rotation. The library can do that too, but
 * it first holds the metadata of every chunk, which takes megabytes for each.
 */
#ifndef RINGTAP_FORMAT_BABELTRACE_CHUNKS_H
#define RINGTAP_FORMAT_BABELTRACE_CHUNKS_H

#include "util/mem.h"

char *chunks_join(const struct strings *chunks, const char *parent);

#endif /* RINGTAP_FORMAT_BABELTRACE_CHUNKS_H */
