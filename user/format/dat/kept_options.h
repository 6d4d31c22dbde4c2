/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * The trace.dat options that ringtap does not use, but copies to its output.
 * TEXT_DAT_OPTIONS holds them in the layout of version 6, in native byte order.
 */
#ifndef RINGTAP_FORMAT_DAT_KEPT_OPTIONS_H
#define RINGTAP_FORMAT_DAT_KEPT_OPTIONS_H

#include "util/buf.h"

struct kept_option {
	u16 id;
	u32 size;
	const char *data;
};

void kept_options_add(struct buf *options, u16 id, const void *data, u32 size);
bool kept_options_next(const struct buf *options, struct kept_option *option);
void kept_option_swap(u16 id, char *data, size_t size);

#endif /* RINGTAP_FORMAT_DAT_KEPT_OPTIONS_H */
