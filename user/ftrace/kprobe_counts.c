// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>

#include "ftrace/instance.h"
#include "ftrace/kprobe_counts.h"
#include "ftrace/probe_list.h"
#include "util/io.h"

struct kprobe_files kprobe_files_open(void)
{
	const struct instance *top = top_instance();

	return (struct kprobe_files){
		.definitions = instance_open_file(top, "kprobe_events",
						  O_RDONLY),
		.profile = instance_open_file(top, "kprobe_profile", O_RDONLY),
	};
}

static void read_and_close(int fd, struct buf *text)
{
	read_to_end(fd, text);
	close_fd(&fd);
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

/* @line is the probe's line in kprobe_profile: "name hits misses". */
static void add_probe(struct kprobe_counts *counts,
		      const struct listed_probe *probe, const char *line)
{
	const char *name = probe->name;
	const char *short_name = strchr(name, '/');
	struct kprobe_count *count;
	size_t length;
	char *rest;

	line += strspn(line, " ");
	length = strcspn(line, " ");
	/*
	 * The names can differ if a probe was added or removed after
	 * kprobe_events was read and before kprobe_profile was.
	 */
	if (!short_name || strlen(short_name + 1) != length ||
	    !starts_with(line, short_name + 1))
		return;

	if (!kprobe_counts_find(counts, name))
		vec_push(counts, (struct kprobe_count){
					 .name = xstrdup(name),
					 .is_return = probe->type == 'r' });
	count = kprobe_counts_find(counts, name);
	count->hits += strtoull(line + length, &rest, 10);
	count->misses += strtoull(rest, NULL, 10);
}

/*
 * Reads and closes @files. kprobe_profile omits the group of each probe, but
 * has the same order as kprobe_events, so the lines of the two files are
 * paired.
 */
void kprobe_counts_read_from(struct kprobe_counts *counts,
			     struct kprobe_files files)
{
	struct buf definitions __autobuf = {}, profile_text __autobuf = {};
	struct probe_list probes __autolist = {};
	struct strings profile = {};
	size_t i;

	read_and_close(files.definitions, &definitions);
	read_and_close(files.profile, &profile_text);
	probe_list_parse(&probes, buf_text(&definitions));
	strings_split(&profile, buf_text(&profile_text), "\n");
	for (i = 0; i < probes.count && i < profile.count; i++)
		add_probe(counts, &probes.items[i], profile.items[i]);
	strings_free(&profile);
}

void kprobe_counts_read(struct kprobe_counts *counts)
{
	kprobe_counts_read_from(counts, kprobe_files_open());
}

void kprobe_counts_free(struct kprobe_counts *counts)
{
	struct kprobe_count *count;

	vec_for_each(count, counts)
		free(count->name);
	free(counts->items);
	*counts = (struct kprobe_counts){};
}
