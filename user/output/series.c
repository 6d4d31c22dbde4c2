// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fts.h>
#include <sys/stat.h>

#include "format/format.h"
#include "output/path_kind.h"
#include "output/series.h"
#include "util/dir.h"
#include "util/log.h"
#include "util/path.h"

/*
 * Builds the path through @dir_fd, because the directory may have been renamed
 * or replaced since it was opened.
 */
static char *path_of(const struct series *series, const char *name)
{
	return xasprintf("/proc/self/fd/%d/%s", series->dir_fd, name);
}

static u64 tree_size(char *path)
{
	FTS *tree = fts_open((char *[]){ path, NULL },
			     FTS_PHYSICAL | FTS_NOCHDIR, NULL);
	const FTSENT *entry;
	u64 size = 0;

	if (!tree)
		return 0;
	while ((entry = fts_read(tree)))
		if (entry->fts_info == FTS_F)
			size += entry->fts_statp->st_size;
	fts_close(tree);
	return size;
}

static void remove_oldest(struct series *series)
{
	struct series_entry oldest = series->finished.items[0];
	char *path __autofree = path_of(series, oldest.name);
	enum path_kind kind = path_kind_of(path);
	int err = kind == PATH_TRACE ? remove_tree(path) : 0;

	if (err)
		warning("cannot remove %s/%s: %s", series->label, oldest.name,
			strerror(-err));
	else if (kind == PATH_TRACE)
		series->nr_removed++;
	else if (kind != PATH_MISSING)
		warning("%s/%s holds more than a trace, so it is not removed",
			series->label, oldest.name);

	series->size -= oldest.size;
	memmove(series->finished.items, series->finished.items + 1,
		--series->finished.count * sizeof(oldest));
	free(oldest.name);
}

/*
 * Removes the oldest traces until a new trace of @size bytes fits in the size
 * limit. The newest trace is never removed.
 */
void series_make_room(struct series *series, u64 size)
{
	while (series->finished.count > 1 && series->max_size &&
	       series->size + size > series->max_size)
		remove_oldest(series);
}

static void track_finished(struct series *series, const char *name)
{
	char *path __autofree = path_of(series, name);
	u64 size;

	if (!series->max_count && !series->max_size)
		return;
	size = tree_size(path);
	vec_push(&series->finished,
		 (struct series_entry){ xstrdup(name), size });
	series->size += size;
}

/* Adds the finished trace @name, and removes old traces that exceed a limit. */
void series_add(struct series *series, const char *name)
{
	track_finished(series, name);
	while (series->max_count && series->finished.count > series->max_count)
		remove_oldest(series);
	series_make_room(series, 0);
}

/*
 * Rebuilds the list from the directory, so that traces from an earlier run also
 * count towards the limits, and their numbers are not reused.
 */
void series_scan(struct series *series)
{
	struct strings names = {};
	char **name;

	series_free(series);
	list_directory(series->dir_fd, ".", &names);
	vec_for_each(name, &names) {
		char *path __autofree = path_of(series, *name);
		const char *suffix;
		u64 number = parse_numbered_name(*name, series->prefix,
						 &suffix);

		if (!number || (*suffix && !is_format_suffix(suffix)))
			continue;
		series->number = max_u64(series->number, number);
		if (path_kind_of(path) == PATH_TRACE)
			track_finished(series, *name);
	}
	strings_free(&names);
}

char *series_next_name(struct series *series)
{
	return xasprintf(NUMBERED_NAME_FORMAT, series->prefix,
			 ++series->number);
}

/* Frees the list of traces. It does not close @dir_fd. */
void series_free(struct series *series)
{
	struct series_entry *entry;

	vec_for_each(entry, &series->finished)
		free(entry->name);
	free(series->finished.items);
	memset(&series->finished, 0, sizeof(series->finished));
	series->size = 0;
}
