/* SPDX-License-Identifier: GPL-2.0-only */
/* Tells a trace, which may be moved or removed, from whatever else a user has. */
#ifndef RINGTAP_OUTPUT_PATH_KIND_H
#define RINGTAP_OUTPUT_PATH_KIND_H

#include "util/mem.h"

/* A rotated recording's traces are folders with this and a number for a name. */
#define CHUNK_PREFIX "chunk"
#define SERIES_NAME_FORMAT "%s-%06llu"

enum path_kind {
	PATH_MISSING,
	PATH_EMPTY_DIRECTORY,
	PATH_EMPTY_FILE,
	PATH_TRACE,
	PATH_OTHER,
};

enum path_kind path_kind_of(const char *path);
u64 series_number(const char *name, const char *prefix);

#endif /* RINGTAP_OUTPUT_PATH_KIND_H */
