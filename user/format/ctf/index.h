/* SPDX-License-Identifier: GPL-2.0-only */
/* Writes index files, which let readers find a packet without a scan. */
#ifndef RINGTAP_FORMAT_CTF_INDEX_H
#define RINGTAP_FORMAT_CTF_INDEX_H

#include "transport/store.h"

char *index_path(const char *stream_name);
int index_write(struct store *store, const char *stream_name);

#endif /* RINGTAP_FORMAT_CTF_INDEX_H */
