/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef RINGTAP_RECORD_EXTRA_SYMBOLS_H
#define RINGTAP_RECORD_EXTRA_SYMBOLS_H

#include "output/destination.h"

void add_extra_symbols(struct trace *trace, const struct destination *dest,
		       const char *path);

#endif /* RINGTAP_RECORD_EXTRA_SYMBOLS_H */
