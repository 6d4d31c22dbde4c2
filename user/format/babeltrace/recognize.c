// SPDX-License-Identifier: GPL-2.0-only
/* Finds other tracers' CTF. A build without libbabeltrace2 has this file too. */
#include <fcntl.h>
#include <sys/stat.h>

#include "format/babeltrace/recognize.h"
#include "transport/ctf_files.h"
#include "util/dir.h"
#include "util/io.h"
#include "util/map.h"

/* lttng-relayd stores as deep as HOST/SESSION/archives/CHUNK/ust/uid/0/64-bit. */
#define MAX_DEPTH 8

struct search {
	struct strings *others;
	struct strings *own;
	/* The folders seen so far, because a link can lead to one again. */
	struct map visited;
};

static bool has_entry(const char *folder, const char *name, mode_t type)
{
	char *path __autofree = xasprintf("%s/%s", folder, name);
	struct stat status;

	return !stat(path, &status) && (status.st_mode & S_IFMT) == type;
}

static bool is_visible(const char *path)
{
	return *basename(path) != '.';
}

/* The number may have either byte order. */
bool is_magic(const void *bytes, u32 magic)
{
	return load_u32(bytes) == magic ||
	       load_u32(bytes) == __builtin_bswap32(magic);
}

/* Returns true if the library would take @path for a stream of its folder. */
bool is_stream_file(const char *path)
{
	struct stat status;

	return is_visible(path) && !streq(basename(path), CTF_METADATA_FILE) &&
	       !stat(path, &status) && S_ISREG(status.st_mode);
}

static bool has_packets(const struct strings *paths)
{
	u8 head[sizeof(u32)];
	char **path;

	vec_for_each(path, paths) {
		int fd __autoclose = is_stream_file(*path) ?
					     open(*path, O_RDONLY | O_CLOEXEC) :
					     -1;

		if (fd >= 0 && !pread_all(fd, head, sizeof(head), 0) &&
		    is_magic(head, RINGTAP_CTF_MAGIC))
			return true;
	}
	return false;
}

static bool is_new_folder(struct search *search, const char *path)
{
	struct stat status;
	u64 key[2];

	if (stat(path, &status) || !S_ISDIR(status.st_mode))
		return false;
	key[0] = status.st_dev;
	key[1] = status.st_ino;
	if (map_find(&search->visited, key, sizeof(key)))
		return false;
	map_add(&search->visited, key, sizeof(key), search);
	return true;
}

static void visit(struct search *search, const char *path, unsigned int depth)
{
	struct strings inner = {};
	char **entry;

	if (!is_new_folder(search, path))
		return;
	if (has_entry(path, SIDE_DATA_FOLDER, S_IFDIR))
		strings_add(search->own, path);
	else if (has_entry(path, CTF_METADATA_FILE, S_IFREG))
		strings_add(search->others, path);
	else if (depth < MAX_DEPTH)
		list_paths(path, is_visible, &inner);
	if (has_packets(&inner))
		strings_add(search->others, path);
	vec_for_each(entry, &inner)
		visit(search, *entry, depth + 1);
	strings_free(&inner);
}

/*
 * Lists the folders at or under @path that have CTF metadata, or packets that
 * have lost it. Those with ringtap's side data go to @own, and the rest to @others.
 */
void babeltrace_find_traces(const char *path, struct strings *others,
			    struct strings *own)
{
	struct search search = { others, own };

	visit(&search, path, 0);
	map_clear(&search.visited, NULL);
}

bool babeltrace_recognize(const char *path)
{
	struct strings others = {}, own = {};
	bool is_found;

	babeltrace_find_traces(path, &others, &own);
	is_found = others.count;
	strings_free(&others);
	strings_free(&own);
	return is_found;
}
