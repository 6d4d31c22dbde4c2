/* SPDX-License-Identifier: GPL-2.0-only */
/* Index files, by which readers find a stream's packets without a scan. */
#ifndef RINGTAP_SINK_INDEX_H
#define RINGTAP_SINK_INDEX_H

#include "trace/store.h"

int index_write(struct store *store, const char *stream_name);

#endif /* RINGTAP_SINK_INDEX_H */
