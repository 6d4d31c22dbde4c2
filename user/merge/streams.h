/* SPDX-License-Identifier: GPL-2.0-only */
/* Makes one stream for each CPU of each merged instance. */
#ifndef RINGTAP_MERGE_STREAMS_H
#define RINGTAP_MERGE_STREAMS_H

#include "merge/state.h"

void merge_add_streams(struct merge *merge);
void merge_free_streams(struct merge *merge);

#endif /* RINGTAP_MERGE_STREAMS_H */
