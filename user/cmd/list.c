// SPDX-License-Identifier: GPL-2.0-only
/* `ringtap list`: shows what the kernel can trace. */
#include <fnmatch.h>
#include <stdio.h>

#include "capture/lane_query.h"
#include "cmd/command.h"
#include "ftrace/mount.h"
#include "ftrace/tracefs.h"
#include "model/packet.h"
#include "schema/pattern.h"
#include "util/log.h"
#include "util/regex.h"

#define EVENT_WIDTH 48

static const struct cli_option options_table[] = {
	{ .help = "What to list; by default events, tracers and options" },
	{ 'e', NULL, NULL, "events, each with the lane that it takes" },
	{ 'F', NULL, NULL, "with -e, also show each event's fields" },
	{ 't', NULL, NULL, "tracers" },
	{ 'f', NULL, NULL, "functions" },
	{ 'C', NULL, NULL, "clocks" },
	{ 'o', NULL, NULL, "options, as they are set in the top instance" },
	{},
};

static const struct list {
	char letter;
	const char *title;
	const char *file;
	const char *separators;
} lists[] = {
	{ 'e', "events", "available_events", "\n" },
	{ 't', "tracers", "available_tracers", " \n" },
	{ 'f', "functions", "available_filter_functions", "\n" },
	{ 'C', "clocks", "trace_clock", " []\n" },
	{ 'o', "options", "trace_options", "\n" },
};

struct listing {
	struct buf letters;
	const char *pattern;
	bool has_regex;
	regex_t regex;
	/* Why the pattern is not a valid regex. It may still be a glob. */
	char *regex_error;
	size_t nr_shown;
};

static int take_option(void *context, int id, char *text)
{
	buf_printf(&((struct listing *)context)->letters, "%c", id);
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
	if (!listing->pattern || !fnmatch(listing->pattern, entry, 0))
		return true;
	if (list->letter == 'e' &&
	    pattern_matches_entry(listing->pattern, entry))
		return true;
	return listing->has_regex &&
	       !regexec(&listing->regex, entry, 0, NULL, 0);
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

static void print_event(const struct listing *listing, const char *entry,
			const struct lane_query *query)
{
	char *system __autofree = NULL;
	const char *name = entry_split(entry, &system);

	if (!name) {
		puts(entry);
		return;
	}
	printf("%-*s %s\n", EVENT_WIDTH, entry,
	       lane_names[lane_query_ask(query, system, name) ?
				  RINGTAP_LANE_RING :
				  RINGTAP_LANE_DIRECT]);
	if (wants(listing, 'F'))
		print_fields(system, name);
}

static int print_list(struct listing *listing, const struct list *list)
{
	struct lane_query query = { .fd = -1 };
	struct buf text __autobuf = {};
	struct strings entries = {};
	char **entry;

	if (tracefs_read(list->file, &text))
		return -1;
	if (list->letter == 'e')
		lane_query_open(&query);
	strings_split(&entries, text.data, list->separators);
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
	if (wants(listing, 'F'))
		buf_puts(&listing->letters, "e");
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
	if (tracefs_check_access() || print_lists(listing))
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
	.synopsis = "[-e [-F]] [-t] [-f] [-C] [-o] [PATTERN]",
	.summary =
		"Show the events, tracers and functions that this kernel has",
	.options = { options_table },
	.run = run,
};
