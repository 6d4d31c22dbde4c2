// SPDX-License-Identifier: GPL-2.0-only
/* `ringtap list`: shows what the kernel can trace. */
#include <dirent.h>
#include <fnmatch.h>
#include <stdio.h>

#include "capture/lane_query.h"
#include "cmd/command.h"
#include "format/dat/compressor.h"
#include "ftrace/event_states.h"
#include "ftrace/mount.h"
#include "ftrace/tracefs.h"
#include "model/packet.h"
#include "report/plugins.h"
#include "schema/pattern.h"
#include "util/layout.h"
#include "util/log.h"
#include "util/regex.h"

#define EVENT_WIDTH 48

enum {
	OPT_FULL = FIRST_LONG_OPTION
};

static const struct cli_option options_table[] = {
	{ .help = "What to list; by default events, tracers and options" },
	{ 'e', NULL, NULL, "events, each with the lane that it takes" },
	{ 's', NULL, NULL, "event systems" },
	{ 't', NULL, NULL, "tracers" },
	{ 'p', NULL, NULL, "the same as -t" },
	{ 'f', NULL, NULL, "functions" },
	{ 'C', NULL, NULL, "clocks" },
	{ 'o', NULL, NULL, "options, as they are set in the top instance" },
	{ 'B', NULL, NULL, "instances" },
	{ 'P', NULL, NULL, "the plugins that `report` loads" },
	{ 'O', NULL, NULL, "their options, for `report -O`" },
	{ 'c', NULL, NULL, "compression algorithms" },
	{ .help = "What to show of each event; these imply -e" },
	{ 'F', NULL, NULL, "its fields" },
	{ OPT_FULL, "full", NULL, "its whole format" },
	{ 'l', NULL, NULL, "its filter in the top instance" },
	{ 'R', NULL, NULL, "its triggers there" },
	{},
};

static const struct cli_option refused_table[] = {
	{ FIRST_LONG_OPTION, "proto", NULL,
	  "`bpftool btf dump file /sys/kernel/btf/vmlinux` shows the parameters of functions" },
	{ FIRST_LONG_OPTION, "debug", NULL, "leave it out" },
	{},
};

static int add_folders(const char *parent, struct buf *text)
{
	struct strings names = {};
	int err = instance_list(top_instance(), parent, DT_DIR, &names);
	char **name;

	vec_for_each(name, &names)
		buf_printf(text, "%s\n", *name);
	strings_free(&names);
	return err;
}

static int add_systems(struct buf *text)
{
	return add_folders("events", text);
}

static int add_instances(struct buf *text)
{
	if (add_folders("instances", text))
		return -1;
	if (!text->size)
		buf_puts(text, "No buffer instances defined\n");
	return 0;
}

static int add_plugins(struct buf *text)
{
	plugins_describe(false, text);
	return 0;
}

static int add_plugin_options(struct buf *text)
{
	plugins_describe(true, text);
	return 0;
}

static int add_algorithms(struct buf *text)
{
	static const enum dat_compression all[] = { DAT_ZSTD, DAT_ZLIB };
	size_t i;

	buf_puts(text, "Supported compression algorithms:\n");
	for (i = 0; i < ARRAY_SIZE(all); i++)
		buf_printf(text, "\t%s, %s\n", dat_compression_name(all[i]),
			   dat_compressor_version(
				   &(struct dat_compressor){ all[i] }));
	return 0;
}

/* The entries come from @file in tracefs, or else from @add. */
static const struct list {
	char letter;
	const char *title;
	const char *file;
	const char *separators;
	int (*add)(struct buf *text);
} lists[] = {
	{ 'e', "events", "available_events", "\n" },
	{ 's', "event systems", NULL, "\n", add_systems },
	{ 't', "tracers", "available_tracers", " \n" },
	{ 'f', "functions", "available_filter_functions", "\n" },
	{ 'C', "clocks", "trace_clock", " []\n" },
	{ 'o', "options", "trace_options", "\n" },
	{ 'B', "instances", NULL, "\n", add_instances },
	{ 'P', "plugins", NULL, "\n", add_plugins },
	{ 'O', "plugin options", NULL, "\n", add_plugin_options },
	{ 'c', "compression", NULL, "\n", add_algorithms },
};

struct listing {
	struct buf letters;
	bool has_full;
	const char *pattern;
	bool has_regex;
	regex_t regex;
	/* Why the pattern is not a valid regex. It may still be a glob. */
	char *regex_error;
	size_t nr_shown;
};

static int take_option(void *context, int id, char *text)
{
	struct listing *listing = context;

	if (id == OPT_FULL)
		listing->has_full = true;
	else
		buf_printf(&listing->letters, "%c", id == 'p' ? 't' : id);
	if (id == OPT_FULL || strchr("FlR", id))
		buf_puts(&listing->letters, "e");
	return 0;
}

static bool wants(const struct listing *listing, char letter)
{
	return strchr(buf_text(&listing->letters), letter);
}

/*
 * A pattern that looks like a glob is not also tried as a regex, since the
 * regex "sched_wak*" would match sched_wait_task too.
 */
static bool is_glob(const char *pattern)
{
	return strpbrk(pattern, "*?") && !strpbrk(pattern, ".^$|()+\\");
}

/* The pattern is a regex, as in trace-cmd, or a glob, as in `record`. */
static bool matches(const struct listing *listing, const struct list *list,
		    const char *entry)
{
	const char *name = strchr(entry, ':');

	if (!listing->pattern || !fnmatch(listing->pattern, entry, 0))
		return true;
	if (list->letter == 'e' &&
	    pattern_matches_entry(listing->pattern, entry))
		return true;
	if (!listing->has_regex)
		return false;
	/* In trace-cmd, ^ also stands for the start of an event's name. */
	if (layout_is_3_4() && name &&
	    !regexec(&listing->regex, name + 1, 0, NULL, 0))
		return true;
	return !regexec(&listing->regex, entry, 0, NULL, 0);
}

static void print_fields(const char *system, const char *name)
{
	struct buf format __autobuf = {};
	struct strings lines = {};
	char **line;

	if (tracefs_read_format(system, name, &format))
		return;
	strings_split(&lines, format.data, "\n");
	vec_for_each(line, &lines)
		if (starts_with(*line, "\tfield:") &&
		    !strstr(*line, " common_"))
			puts(*line);
	strings_free(&lines);
}

static void print_lane(const char *entry, bool takes_ring)
{
	if (layout_is_3_4())
		puts(entry);
	else
		printf("%-*s %s\n", EVENT_WIDTH, entry,
		       lane_names[takes_ring ? RINGTAP_LANE_RING :
					       RINGTAP_LANE_DIRECT]);
}

/* Prints @file of an event as it is, between @before and @after. */
static void print_event_file(const char *system, const char *name,
			     const char *file, const char *before,
			     const char *after)
{
	char *path __autofree = xasprintf("events/%s/%s/%s", system, name,
					  file);
	struct buf text __autobuf = {};

	if (!tracefs_read(path, &text))
		printf("%s\n%s%s", before, buf_text(&text), after);
}

/* With --full, -l or -R, the text is trace-cmd's. */
static void print_event(const struct listing *listing, const char *entry,
			const struct lane_query *query)
{
	char *system __autofree = NULL;
	const char *name = entry_split(entry, &system);

	if (!name) {
		puts(entry);
		return;
	}
	if (listing->has_full) {
		char *heading __autofree = xasprintf("system: %s", system);

		print_event_file(system, name, "format", heading, "");
	} else if (wants(listing, 'F')) {
		print_lane(entry, lane_query_ask(query, system, name));
		print_fields(system, name);
	} else if (!wants(listing, 'l') && !wants(listing, 'R')) {
		print_lane(entry, lane_query_ask(query, system, name));
	}
	if (wants(listing, 'l'))
		print_event_file(system, name, "filter", entry, "\n");
	if (wants(listing, 'R'))
		print_event_file(system, name, "trigger", entry, "\n");
}

static int read_entries(const struct listing *listing, const struct list *list,
			struct buf *text)
{
	if (list->letter == 'e' && listing->pattern && layout_is_3_4())
		return tracefs_print_event_folders(text);
	return list->add ? list->add(text) : tracefs_read(list->file, text);
}

static int print_list(struct listing *listing, const struct list *list)
{
	struct lane_query query = { .fd = -1 };
	struct buf text __autobuf = {};
	struct strings entries = {};
	char **entry;

	if (read_entries(listing, list, &text))
		return -1;
	if (list->letter == 'e' && !layout_is_3_4())
		lane_query_open(&query);
	strings_split(&entries, buf_text(&text), list->separators);
	vec_for_each(entry, &entries) {
		if (!matches(listing, list, *entry))
			continue;
		listing->nr_shown++;
		if (list->letter == 'e')
			print_event(listing, *entry, &query);
		else
			puts(*entry);
	}
	lane_query_close(&query);
	strings_free(&entries);
	return 0;
}

static int print_lists(struct listing *listing)
{
	size_t nr_lists = 0, i;

	if (!listing->letters.size)
		buf_puts(&listing->letters, "eto");
	/* Check before the first title is printed. */
	if (strpbrk(listing->letters.data, "estfCoB") && tracefs_check_access())
		return -1;
	for (i = 0; i < ARRAY_SIZE(lists); i++)
		nr_lists += wants(listing, lists[i].letter);

	for (i = 0; i < ARRAY_SIZE(lists); i++) {
		if (!wants(listing, lists[i].letter))
			continue;
		if (nr_lists > 1)
			printf("%s%s:\n", listing->nr_shown ? "\n" : "",
			       lists[i].title);
		if (print_list(listing, &lists[i]))
			return -1;
	}
	return 0;
}

static int list_matches(struct listing *listing)
{
	const char *pattern = listing->pattern;

	if (pattern && !is_glob(pattern)) {
		listing->regex_error = regex_compile(&listing->regex, pattern,
						     REGEX_FOR_NAMES);
		listing->has_regex = !listing->regex_error;
	}
	if (print_lists(listing))
		return EXIT_FAILURE;
	if (!pattern || listing->nr_shown)
		return EXIT_SUCCESS;
	if (listing->regex_error) {
		log_error(0, "cannot use '%s' as a regular expression: %s",
			  pattern, listing->regex_error);
		return EXIT_USAGE;
	}
	log_error(0, "nothing matches '%s'", pattern);
	return EXIT_FAILURE;
}

static int run(const struct command *command, int argc, char **argv)
{
	struct listing listing = {};
	int first = read_options(command, argc, argv, take_option, &listing);
	int status;

	if (first >= 0 && argc - first > 1)
		first = fail("list takes one pattern; quote it if it has a *");
	if (first < 0) {
		status = status_of_bad_options(first);
	} else {
		listing.pattern = argv[first];
		status = list_matches(&listing);
	}
	if (listing.has_regex)
		regfree(&listing.regex);
	free(listing.regex_error);
	buf_free(&listing.letters);
	return status;
}

const struct command list_command = {
	.name = "list",
	.synopsis = "[OPTIONS] [PATTERN]",
	.summary =
		"Show the events, tracers and functions that this kernel has",
	.options = { options_table },
	.refused = refused_table,
	.run = run,
};
