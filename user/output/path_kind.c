// SPDX-License-Identifier: GPL-2.0-only
#include <sys/stat.h>

#include "format/format.h"
#include "output/path_kind.h"
#include "util/dir.h"

enum path_kind path_kind_of(const char *path)
{
	struct stat status;

	if (stat(path, &status))
		return lstat(path, &status) ? PATH_MISSING : PATH_OTHER;
	if (!S_ISDIR(status.st_mode) && !S_ISREG(status.st_mode))
		return PATH_OTHER;
	if (S_ISDIR(status.st_mode) && is_empty_directory(path))
		return PATH_EMPTY_DIRECTORY;
	if (S_ISREG(status.st_mode) && !status.st_size)
		return PATH_EMPTY_FILE;
	return format_recognize(path) ? PATH_TRACE : PATH_OTHER;
}
