// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <sys/stat.h>

#include "format/ctf/side_data.h"
#include "format/dat/constants.h"
#include "output/path_kind.h"
#include "util/io.h"

/* The number in a name of SERIES_NAME_FORMAT, with or without ".dat"; or 0. */
u64 series_number(const char *name, const char *prefix)
{
	size_t length = strlen(prefix);
	char *proper __autofree = NULL;
	char *end;
	u64 number;

	if (!starts_with(name, prefix) || name[length] != '-' ||
	    !isdigit((u8)name[length + 1]))
		return 0;
	number = strtoull(name + length + 1, &end, 10);
	proper = xasprintf(SERIES_NAME_FORMAT, prefix, number);
	return starts_with(name, proper) && (!*end || streq(end, ".dat")) &&
			       end == name + strlen(proper) ?
		       number :
		       0;
}

/* Whether @path is a directory, and @accept has nothing against any entry. */
static bool holds_only(const char *path,
		       bool (*accept)(const char *path, const char *name))
{
	struct strings names = {};
	bool ok = !list_directory(AT_FDCWD, path, &names);
	char **name;

	vec_for_each(name, &names) {
		char *inner __autofree = xasprintf("%s/%s", path, *name);

		ok = ok && accept(inner, *name);
	}
	strings_free(&names);
	return ok;
}

static bool is_nothing(const char *path, const char *name)
{
	return false;
}

static bool is_file_of_trace(const char *path, const char *name)
{
	static const char *const patterns[] = {
		CTF_METADATA_FILE,
		DRAFT_NAME_PATTERN,
		SIDE_DATA_FOLDER,
		CTF_INDEX_FOLDER,
	};
	u32 lane, cpu;
	size_t i;

	for (i = 0; i < ARRAY_SIZE(patterns); i++)
		if (!fnmatch(patterns[i], name, 0))
			return true;
	return stream_name_parse(name, &lane, &cpu);
}

static bool is_domain(const char *path, const char *name)
{
	char *side_data __autofree = xasprintf("%s/" SIDE_DATA_FOLDER, path);

	return streq(name, CTF_DOMAIN_FOLDER) && !access(side_data, F_OK) &&
	       holds_only(path, is_file_of_trace);
}

static bool is_inner_trace(const char *path, const char *name)
{
	return holds_only(path, is_domain);
}

static bool is_part_of_trace(const char *path, const char *name)
{
	if (streq(name, CTF_INSTANCES_FOLDER))
		return holds_only(path, is_inner_trace) &&
		       !holds_only(path, is_nothing);
	return series_number(name, CHUNK_PREFIX) ? is_inner_trace(path, name) :
						   is_domain(path, name);
}

static bool is_dat(const char *path)
{
	int fd __autoclose = open(path, O_RDONLY | O_CLOEXEC);
	char magic[DAT_MAGIC_SIZE];

	return fd >= 0 && !pread_all(fd, magic, sizeof(magic), 0) &&
	       !memcmp(magic, DAT_MAGIC, sizeof(magic));
}

enum path_kind path_kind_of(const char *path)
{
	struct stat status;

	if (stat(path, &status))
		return lstat(path, &status) ? PATH_MISSING : PATH_OTHER;
	if (S_ISDIR(status.st_mode) && holds_only(path, is_nothing))
		return PATH_EMPTY_DIRECTORY;
	if (S_ISDIR(status.st_mode))
		return holds_only(path, is_part_of_trace) ? PATH_TRACE :
							    PATH_OTHER;
	if (!S_ISREG(status.st_mode))
		return PATH_OTHER;
	if (!status.st_size)
		return PATH_EMPTY_FILE;
	return is_dat(path) ? PATH_TRACE : PATH_OTHER;
}
