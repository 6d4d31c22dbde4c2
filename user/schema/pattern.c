// SPDX-License-Identifier: GPL-2.0-only
#include <fnmatch.h>

#include "schema/pattern.h"

/*
 * Splits "system:event". Returns the event's name, or NULL if @entry has no
 * colon. The caller frees *@system in both cases.
 */
const char *entry_split(const char *entry, char **system)
{
	size_t length = strcspn(entry, ":");

	*system = xstrndup(entry, length);
	return entry[length] ? entry + length + 1 : NULL;
}

/*
 * A pattern is SYSTEM:EVENT or SYSTEM/EVENT. Each half is a glob, and an empty
 * half matches anything. A single glob matches either the system or the event's
 * name, and "all" matches every event.
 */
bool pattern_matches(const char *pattern, const char *system, const char *name)
{
	const char *separator = strpbrk(pattern, ":/");
	char *system_pattern __autofree = NULL;

	if (streq(pattern, "all"))
		return true;
	if (!separator)
		return !fnmatch(pattern, system, 0) ||
		       !fnmatch(pattern, name, 0);

	system_pattern = xstrndup(pattern, separator - pattern);
	return (!*system_pattern || !fnmatch(system_pattern, system, 0)) &&
	       (!separator[1] || !fnmatch(separator + 1, name, 0));
}

bool pattern_matches_entry(const char *pattern, const char *entry)
{
	char *system __autofree = NULL;
	const char *name = entry_split(entry, &system);

	return name && pattern_matches(pattern, system, name);
}
