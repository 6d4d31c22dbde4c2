// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <sys/stat.h>

#include "format/babeltrace/loader.h"
#include "format/babeltrace/recognize.h"
#include "util/dir.h"
#include "util/interrupt.h"
#include "util/io.h"
#include "util/log.h"
#include "util/map.h"
#include "util/sort.h"

static u64 size_of_streams(const struct strings *folders)
{
	struct strings files = {};
	struct stat status;
	u64 size = 0;
	char **path;

	vec_for_each(path, folders)
		list_paths(*path, is_stream_file, &files);
	vec_for_each(path, &files)
		size += stat(*path, &status) ? 0 : status.st_size;
	strings_free(&files);
	return size;
}

/* The folder is made and removed here, because the child may crash. */
static int run_with_link_folder(struct child *child,
				struct trace_folders *folders)
{
	bool must_release = interrupt_catch();
	char *folder __autofree = create_temporary_folder();
	int ret = -1;

	if (folder) {
		folders->link_folder = folder;
		ret = child_run(child);
		folders->link_folder = NULL;
		remove_tree(folder);
	}
	if (must_release)
		interrupt_release();
	return ret;
}

/* Returns what child_run() does. */
static int decode(struct decoding *decoding, struct trace_folders *folders,
		  const struct gaps *gaps)
{
	struct child child = { decode_traces, decoding, sizeof(*decoding),
			       size_of_streams(&folders->whole) };
	int ret;

	if (ftruncate(decoding->fd, 0))
		return fail_with(errno, "cannot empty a temporary file");
	decoding->folders = folders;
	decoding->gaps = gaps;
	ret = folders->whole.count > 1 ? run_with_link_folder(&child, folders) :
					 child_run(&child);
	decoding->folders = NULL;
	decoding->gaps = NULL;
	if (ret == CHILD_REFUSED && gaps)
		return fail("cannot read %s: %s", decoding->path, child.reason);
	return ret;
}

static int by_time(const void *left, const void *right)
{
	const struct gap *a = left, *b = right;

	return compare_u64(a->time, b->time);
}

static int decode_what_is_whole(struct loaded_traces *loaded,
				const struct strings *folders)
{
	struct salvage salvage = {};
	const struct damage *damage;
	struct gaps gaps = {};
	/* A signal must not leave the copy behind. */
	bool must_release = interrupt_catch();
	int err = salvage_traces(&salvage, folders);

	loaded->damages = salvage.damages;
	vec_for_each(damage, &loaded->damages)
		if (damage->has_gap)
			vec_push(&gaps, damage->gap);
	vec_sort(&gaps, by_time);
	err = err ?: decode(&loaded->decoding, &salvage.folders, &gaps);
	salvage_remove_copy(&salvage);
	free(gaps.items);
	if (must_release)
		interrupt_release();
	return err;
}

static int load(struct loaded_traces *loaded)
{
	struct trace_folders folders = {};
	int ret;

	loaded->decoding.fd = store_create();
	if (loaded->decoding.fd < 0)
		return -1;
	babeltrace_find_traces(loaded->decoding.path, &folders.whole,
			       &loaded->own);
	/* If a whole trace needs longer, the search for damage finds it whole. */
	folders.limit_ns = folders.whole.count * NS_PER_S +
			   size_of_streams(&folders.whole) * INDEX_NS_PER_BYTE;
	ret = decode(&loaded->decoding, &folders, NULL);
	if (ret == CHILD_REFUSED)
		ret = decode_what_is_whole(loaded, &folders.whole);
	progress_end();
	strings_free(&folders.whole);
	if (ret)
		close_fd(&loaded->decoding.fd);
	return ret;
}

/* The result lasts until the program ends. Returns NULL after a message. */
const struct loaded_traces *load_traces(const char *path)
{
	static struct map by_path;
	struct loaded_traces *loaded = map_find(&by_path, path, strlen(path));

	if (!loaded) {
		loaded = xzalloc(sizeof(*loaded));
		loaded->decoding.path = xstrdup(path);
		loaded->decoding.fd = -1;
		map_add(&by_path, path, strlen(path), loaded);
	}
	return loaded->decoding.fd >= 0 || !load(loaded) ? loaded : NULL;
}
