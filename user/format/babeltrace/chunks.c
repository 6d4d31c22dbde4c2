// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

#include "format/babeltrace/child.h"
#include "format/babeltrace/chunks.h"
#include "format/babeltrace/recognize.h"
#include "transport/ctf_files.h"
#include "util/dir.h"
#include "util/path.h"

/*
 * LTTng only adds to the metadata, so the longest describes all chunks. This and
 * the next function return -1 and set errno if they fail.
 */
static int link_metadata(const struct strings *chunks, const char *joined)
{
	char *link __autofree = xasprintf("%s/" CTF_METADATA_FILE, joined);
	struct stat status;
	off_t longest = 0;
	char **chunk;

	vec_for_each(chunk, chunks) {
		char *path __autofree = xasprintf("%s/" CTF_METADATA_FILE,
						  *chunk);

		if (stat(path, &status) || status.st_size < longest)
			continue;
		longest = status.st_size;
		unlink(link);
		if (path_link(path, link))
			return -1;
	}
	return 0;
}

/* The library finds a file's stream from its packets, so any name will do. */
static int link_streams(const char *chunk, size_t number, const char *joined)
{
	struct strings files = {};
	char **file;
	int err = 0;

	list_paths(chunk, is_stream_file, &files);
	vec_for_each(file, &files) {
		const char *name = basename(*file);
		char *link __autofree = xasprintf("%s/%zu-%s", joined, number,
						  name);
		char *index __autofree = xasprintf(
			"%s/" CTF_INDEX_FOLDER "/%s.idx", chunk, name);
		char *index_link __autofree = xasprintf("%s/" CTF_INDEX_FOLDER
							"/%zu-%s.idx",
							joined, number, name);

		err = err ?: path_link(*file, link);
		if (!err && !access(index, F_OK))
			err = path_link(index, index_link);
	}
	strings_free(&files);
	return err;
}

/*
 * Returns a new folder in @parent that has links to the files of @chunks, or NULL
 * after child_fail(). The caller frees the result.
 */
char *chunks_join(const struct strings *chunks, const char *parent)
{
	static unsigned int nr_joined;
	char *joined __autofree = xasprintf("%s/%u", parent, nr_joined++);
	char *index __autofree = xasprintf("%s/" CTF_INDEX_FOLDER, joined);
	int err = mkdir(joined, 0700)	     ?:
			  mkdir(index, 0700) ?:
					       link_metadata(chunks, joined);
	size_t i;

	for (i = 0; !err && i < chunks->count; i++)
		err = link_streams(chunks->items[i], i, joined);
	if (!err)
		return xstrdup(joined);
	child_fail("cannot link the chunks of %s into %s: %s", *chunks->items,
		   parent, strerror(errno));
	return NULL;
}
