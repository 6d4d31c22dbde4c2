// SPDX-License-Identifier: GPL-2.0-only
#include <regex.h>
#include <stdio.h>
#include <tracefs.h>

#include "ftrace/clock.h"
#include "ftrace/mount.h"
#include "ftrace/printk.h"
#include "ftrace/top.h"
#include "ftrace/tracefs.h"
#include "util/log.h"

/* This file exists since Linux 6.12. */
#define DESTINATION_FILE "options/trace_printk_dest"
/*
 * Matches a line of the `trace` file: task, CPU, flags, timestamp (group 1),
 * and usually the name of an event or function (group 3).
 */
#define LINE_PATTERN \
	"^.{16}-[0-9]+ .*\\[[0-9]+\\] [^:]* ([0-9.]+): (([[:alnum:]_.]+): )?"

static bool is_destination(const struct instance *instance)
{
	return instance_setting_is(instance, DESTINATION_FILE, "1");
}

/*
 * An instance for a journal copy or a trial records nothing, so it does not count.
 */
static int is_other_instance(const char *name, void *context)
{
	const struct printk *printk = context;

	return !streq(name, printk->instance->name) &&
	       !streq(name, printk->oversize_name ?: "") &&
	       !starts_with(name, JOURNAL_COPY_PREFIX) &&
	       !starts_with(name, TRIAL_PREFIX);
}

bool printk_has_other_instances(const struct printk *printk)
{
	return tracefs_instances_walk(is_other_instance, (void *)printk) > 0;
}

/*
 * Redirects trace_printk() to the recording's instance, if nobody else is
 * tracing. This needs no undo step: the kernel reverts to the top instance when
 * the recording's instance is removed.
 */
void printk_redirect(struct printk *printk)
{
	printk->is_redirected =
		instance_has(printk->instance, DESTINATION_FILE) &&
		!printk_has_other_instances(printk) && !top_why_active() &&
		!top_is_being_read() &&
		!instance_try_set(printk->instance, DESTINATION_FILE, "1");
}

void printk_release(struct printk *printk)
{
	if (printk->is_redirected)
		instance_try_set(printk->instance, DESTINATION_FILE, "0");
	printk->is_redirected = false;
}

void printk_start(struct printk *printk)
{
	printk->since = clock_read_from_stats(top_instance());
	printk->nr_in_top = top_count_markers();
}

/*
 * Guesses whether the kernel contains calls to trace_printk(). printk_formats
 * also lists tracepoint strings, which are plain words, so look for a
 * conversion or an escape. A call whose format has neither is missed.
 */
static bool kernel_has_calls(void)
{
	struct buf formats __autobuf = {};

	tracefs_read_printk_formats(&formats);
	return strpbrk(buf_text(&formats), "%\\");
}

/*
 * Returns whether @name comes from a trace_printk() line. Such a line shows the
 * calling function, where other lines show a marker or one of @events.
 */
static bool is_caller(const char *name, int length, const char *events)
{
	char *entry __autofree = xasprintf(":%.*s\n", length, name);

	return length && !starts_with(name, "tracing_mark_write") &&
	       !strstr(events, entry);
}

/*
 * Counts the trace_printk() lines in the top instance between two timestamps,
 * without consuming them. Reading stops at @until, because busy writers could
 * otherwise keep it from ever ending.
 */
static u64 count_lines(u64 since, u64 until)
{
	char *path __autofree = tracefs_path("trace");
	struct buf events __autobuf = {};
	FILE *file = fopen(path, "re");
	char *line __autofree = NULL;
	regmatch_t parts[4];
	size_t room = 0;
	regex_t pattern;
	u64 count = 0;

	if (!file)
		return 0;
	regcomp(&pattern, LINE_PATTERN, REG_EXTENDED);
	while (getline(&line, &room, file) > 0) {
		u64 time;

		if (regexec(&pattern, line, ARRAY_SIZE(parts), parts, 0))
			continue;
		time = clock_parse_timestamp(line + parts[1].rm_so);
		if (time > until)
			break;
		if (time <= since || parts[3].rm_so < 0)
			continue;
		if (!events.size)
			tracefs_read("available_events", &events);
		count += is_caller(line + parts[3].rm_so,
				   parts[3].rm_eo - parts[3].rm_so,
				   buf_text(&events));
	}
	regfree(&pattern);
	fclose(file);
	return count;
}

/*
 * Returns how many trace_printk() lines went to the top instance, and so are
 * not recorded, since the last call or printk_start().
 */
u64 printk_count_missed(struct printk *printk, struct strings *warnings)
{
	const struct instance *top = top_instance();
	bool can_move = instance_has(top, DESTINATION_FILE);
	u64 since = printk->since;
	u64 nr_in_top = printk->nr_in_top, count;

	printk_start(printk);
	if (is_destination(printk->instance))
		return 0;
	if (top_why_active() || (can_move && !is_destination(top))) {
		if (!printk->was_reported && kernel_has_calls()) {
			note("trace_printk() writes to an instance that someone else uses, and is neither recorded nor counted");
			printk->was_reported = true;
		}
		return 0;
	}
	count = printk->nr_in_top == nr_in_top ?
			0 :
			count_lines(since, printk->since);
	if (count)
		vec_push(
			warnings,
			xasprintf(
				"%llu lines of trace_printk() went to the top instance; %s records them",
				count,
				can_move ? "-O trace_printk_dest or -B top" :
					   "-B top"));
	return count;
}
