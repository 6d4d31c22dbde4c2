/* SPDX-License-Identifier: GPL-2.0-only */
/* Prints the rows of a profile in the layout of trace-cmd. */
#ifndef RINGTAP_PROFILE_ROWS_TEXT_H
#define RINGTAP_PROFILE_ROWS_TEXT_H

#include "analysis/common/kernel_symbols.h"
#include "profile/rows.h"

void rows_print(struct profile_rows *rows, struct kernel_symbols *symbols,
		struct buf *out);

#endif /* RINGTAP_PROFILE_ROWS_TEXT_H */
