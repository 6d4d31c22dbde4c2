// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <libgen.h>
#include <unistd.h>

#include "util/path.h"

/*
 * If @name starts with @prefix and a number in NUMBERED_NAME_FORMAT, returns
 * the number and sets @suffix to the rest of @name. Otherwise returns 0.
 */
u64 parse_numbered_name(const char *name, const char *prefix,
			const char **suffix)
{
	size_t length = strlen(prefix);
	char *expected __autofree = NULL;
	char *end;
	u64 number;

	if (!starts_with(name, prefix) || name[length] != '-' ||
	    !isdigit((u8)name[length + 1]))
		return 0;
	number = strtoull(name + length + 1, &end, 10);
	expected = xasprintf(NUMBERED_NAME_FORMAT, prefix, number);
	*suffix = end;
	return starts_with(name, expected) && end == name + strlen(expected) ?
		       number :
		       0;
}

/*
 * Like realpath(), but the last component of @path need not exist. Returns NULL
 * if the parent directory does not exist. The caller frees the result.
 */
static char *resolve_path(const char *path)
{
	char *for_folder __autofree = xstrdup(path);
	char *for_name __autofree = xstrdup(path);
	char *folder __autofree = realpath(dirname(for_folder), NULL);
	char *name = realpath(path, NULL);

	if (name || !folder)
		return name;
	return xasprintf("%s/%s", folder, basename(for_name));
}

/* Returns true if the paths are the same, or if one is inside the other. */
bool paths_overlap(const char *a_path, const char *b_path)
{
	char *a __autofree = resolve_path(a_path);
	char *b __autofree = resolve_path(b_path);
	size_t length = a && b ? min_u64(strlen(a), strlen(b)) : 0;

	return length && !strncmp(a, b, length) && strchr("/", a[length]) &&
	       strchr("/", b[length]);
}

/* Returns the last component of @path, whatever slashes follow. The caller frees it. */
char *path_last_name(const char *path)
{
	char *copy __autofree = xstrdup(path);

	return xstrdup(basename(copy));
}

/* Makes a symbolic link that works from any folder. On failure, returns -1 and sets errno. */
int path_link(const char *path, const char *link)
{
	char *target __autofree = realpath(path, NULL);

	return target ? symlink(target, link) : -1;
}
