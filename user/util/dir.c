// SPDX-License-Identifier: GPL-2.0-only
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>

#include "util/dir.h"

/* Adds the entries of @path, except "." and "..", in strverscmp() order. */
int list_directory(int dir_fd, const char *path, struct strings *names)
{
	struct dirent **entries;
	int count = scandirat(dir_fd, path, &entries, NULL, versionsort);
	int i;

	if (count < 0)
		return -errno;
	for (i = 0; i < count; i++) {
		if (!streq(entries[i]->d_name, ".") &&
		    !streq(entries[i]->d_name, ".."))
			strings_add(names, entries[i]->d_name);
		free(entries[i]);
	}
	free(entries);
	return 0;
}

/* Adds the path of each entry of @folder for which @accept is true. */
void list_paths(const char *folder, bool (*accept)(const char *path),
		struct strings *paths)
{
	bool has_slash = *folder && folder[strlen(folder) - 1] == '/';
	struct strings names = {};
	char **name;

	list_directory(AT_FDCWD, folder, &names);
	vec_for_each(name, &names) {
		char *path __autofree = xasprintf("%s%s%s", folder,
						  has_slash ? "" : "/", *name);

		if (accept(path))
			strings_add(paths, path);
	}
	strings_free(&names);
}

bool is_empty_directory(const char *path)
{
	struct strings names = {};
	bool is_empty = !list_directory(AT_FDCWD, path, &names) && !names.count;

	strings_free(&names);
	return is_empty;
}

static int remove_entry(const char *path, const struct stat *stat, int type,
			struct FTW *position)
{
	return remove(path);
}

int remove_tree(const char *path)
{
	return nftw(path, remove_entry, 8, FTW_DEPTH | FTW_PHYS) ? -errno : 0;
}
