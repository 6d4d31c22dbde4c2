/* SPDX-License-Identifier: GPL-2.0-only */
/* Tells a trace, which may be moved or removed, from whatever else a user has. */
#ifndef RINGTAP_SINK_OCCUPANT_H
#define RINGTAP_SINK_OCCUPANT_H

#include "util/mem.h"

/* A rotated recording's traces are folders with this and a number for a name. */
#define CHUNK_PREFIX "chunk"
#define SERIES_NAME_FORMAT "%s-%06llu"

enum occupant {
	OCCUPANT_NONE,
	OCCUPANT_EMPTY_DIRECTORY,
	OCCUPANT_EMPTY_FILE,
	OCCUPANT_TRACE,
	OCCUPANT_OTHER,
};

enum occupant find_occupant(const char *path);
u64 series_number(const char *name, const char *prefix);

#endif /* RINGTAP_SINK_OCCUPANT_H */
