// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fts.h>
#include <sys/stat.h>

#include "format/format.h"
#include "output/path_kind.h"
#include "output/series.h"
#include "util/io.h"
#include "util/log.h"
#include "util/path.h"

/* By its name, the directory may be another one by now. */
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
		warning("%s/%s holds more than a trace now, and stays",
			series->label, oldest.name);

	series->size -= oldest.size;
	memmove(series->finished.items, series->finished.items + 1,
		--series->finished.count * sizeof(oldest));
	free(oldest.name);
}

/* Before a trace of about @size is written. The newest one stays even so. */
void series_make_room(struct series *series, u64 size)
{
	while (series->finished.count > 1 && series->max_size &&
	       series->size + size > series->max_size)
		remove_oldest(series);
}

static void remember(struct series *series, const char *name)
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

/* The trace @name is finished. */
void series_add(struct series *series, const char *name)
{
	remember(series, name);
	while (series->max_count && series->finished.count > series->max_count)
		remove_oldest(series);
	series_make_room(series, 0);
}

/* Looks at the directory afresh: an earlier run's traces count for the limits too. */
void series_adopt(struct series *series)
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
			remember(series, *name);
	}
	strings_free(&names);
}

char *series_next_name(struct series *series)
{
	return xasprintf(NUMBERED_NAME_FORMAT, series->prefix,
			 ++series->number);
}

/* The directory stays open. */
void series_free(struct series *series)
{
	struct series_entry *entry;

	vec_for_each(entry, &series->finished)
		free(entry->name);
	free(series->finished.items);
	memset(&series->finished, 0, sizeof(series->finished));
	series->size = 0;
}
