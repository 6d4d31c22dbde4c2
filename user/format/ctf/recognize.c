// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <fnmatch.h>
#include <unistd.h>

#include "format/ctf/recognize.h"
#include "transport/ctf_files.h"
#include "util/dir.h"
#include "util/private_file.h"

/* Returns true if @path is a directory, and @accept is true for every entry. */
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

static bool is_file_of_trace(const char *path, const char *name)
{
	static const char *const patterns[] = {
		CTF_METADATA_FILE,
		TEMP_NAME_PATTERN,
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
		       !is_empty_directory(path);
	return is_chunk_name(name) ? is_inner_trace(path, name) :
				     is_domain(path, name);
}

/* Returns true if @path holds a trace or its chunks, and no other files. */
bool ctf_recognize(const char *path)
{
	return holds_only(path, is_part_of_trace);
}
