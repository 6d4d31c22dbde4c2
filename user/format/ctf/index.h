/* SPDX-License-Identifier: GPL-2.0-only */
/* Index files, by which readers find a stream's packets without a scan. */
#ifndef RINGTAP_FORMAT_CTF_INDEX_H
#define RINGTAP_FORMAT_CTF_INDEX_H

#include "transport/store.h"

int index_write(struct store *store, const char *stream_name);

#endif /* RINGTAP_FORMAT_CTF_INDEX_H */
