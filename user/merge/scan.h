/* SPDX-License-Identifier: GPL-2.0-only */
/* Reads each part once, to learn its clocks, its texts and the times of its streams. */
#ifndef RINGTAP_MERGE_SCAN_H
#define RINGTAP_MERGE_SCAN_H

#include "merge/state.h"

int merge_scan(struct merge *merge);

#endif /* RINGTAP_MERGE_SCAN_H */
