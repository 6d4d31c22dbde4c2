// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>

#include "ftrace/kprobe_counts.h"
#include "ftrace/tracefs.h"
#include "util/io.h"

static int open_file(const char *file)
{
	char *path __autofree = tracefs_path("%s", file);

	return open(path, O_RDONLY | O_CLOEXEC);
}

struct kprobe_files kprobe_files_open(void)
{
	return (struct kprobe_files){ open_file("kprobe_events"),
				      open_file("kprobe_profile") };
}

/* Closes @fd. */
static void read_lines(int fd, struct strings *lines)
{
	struct buf text __autobuf = {};

	read_to_end(fd, &text);
	close_fd(&fd);
	strings_split(lines, buf_text(&text), "\n");
}

struct kprobe_count *kprobe_counts_find(const struct kprobe_counts *counts,
					const char *name)
{
	struct kprobe_count *count;

	vec_for_each(count, counts)
		if (streq(count->name, name))
			return count;
	return NULL;
}

/* The lines are like "r10:group/name place" and "name hits misses". */
static void add_probe(struct kprobe_counts *counts, const char *definition,
		      const char *figures)
{
	const char *whole = strchrnul(definition, ':');
	char *name __autofree = xstrndup(whole + !!*whole,
					 strcspn(whole + !!*whole, " "));
	const char *short_name = strchr(name, '/');
	struct kprobe_count *count;
	size_t length;
	char *rest;

	figures += strspn(figures, " ");
	length = strcspn(figures, " ");
	/* A probe may have come or gone between the reading of the two files. */
	if (!short_name || strlen(short_name + 1) != length ||
	    !starts_with(figures, short_name + 1))
		return;

	if (!kprobe_counts_find(counts, name))
		vec_push(counts, (struct kprobe_count){
					 .name = xstrdup(name),
					 .is_return = *definition == 'r' });
	count = kprobe_counts_find(counts, name);
	count->hits += strtoull(figures + length, &rest, 10);
	count->misses += strtoull(rest, NULL, 10);
}

/* Closes @files. The profile has no groups, but has the order of the definitions. */
void kprobe_counts_take(struct kprobe_counts *counts, struct kprobe_files files)
{
	struct strings definitions = {}, profile = {};
	size_t i;

	read_lines(files.definitions, &definitions);
	read_lines(files.profile, &profile);
	for (i = 0; i < definitions.count && i < profile.count; i++)
		add_probe(counts, definitions.items[i], profile.items[i]);
	strings_free(&definitions);
	strings_free(&profile);
}

void kprobe_counts_read(struct kprobe_counts *counts)
{
	kprobe_counts_take(counts, kprobe_files_open());
}

void kprobe_counts_free(struct kprobe_counts *counts)
{
	struct kprobe_count *count;

	vec_for_each(count, counts)
		free(count->name);
	free(counts->items);
	*counts = (struct kprobe_counts){};
}
