/* SPDX-License-Identifier: GPL-2.0-only */
/* Matches the user's event patterns against ftrace's "system:event" names. */
#ifndef RINGTAP_SCHEMA_PATTERN_H
#define RINGTAP_SCHEMA_PATTERN_H

#include "util/mem.h"

const char *entry_split(const char *entry, char **system);
bool pattern_matches(const char *pattern, const char *system, const char *name);
bool pattern_matches_entry(const char *pattern, const char *entry);

#endif /* RINGTAP_SCHEMA_PATTERN_H */
