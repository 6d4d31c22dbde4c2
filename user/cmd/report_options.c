// SPDX-License-Identifier: GPL-2.0-only
#include "cmd/report_options.h"
#include "cmd/values.h"
#include "report/listing.h"
#include "util/layout.h"
#include "util/log.h"

/* The options that only change the text of the events. */
#define TEXT_OPTIONS "-T --layout -r -N -L -n -O -w --boundary --ts-diff"

enum {
	OPT_CPU = FIRST_LONG_OPTION,
	OPT_FROM,
	OPT_TO,
	OPT_SALVAGE,
	OPT_JSON,
	OPT_PID,
	OPT_COMM,
	OPT_LAYOUT,
	OPT_KALLSYMS,
	OPT_BOUNDARY,
	OPT_DEBUG,
	OPT_TS_DIFF,
	OPT_TS_CHECK,
	OPT_ALIGN_TS,
	OPT_TS_OFFSET,
	OPT_TS2SECS,
	OPT_TS2NS,
	OPT_NODATE,
	OPT_RAW_TS,
	OPT_STAT,
	OPT_UNAME,
	OPT_VERSION,
	OPT_CPUS,
	OPT_FIRST_EVENT,
	OPT_LAST_EVENT,
	OPT_EVENTS,
	OPT_EVENT,
	OPT_CHECK_EVENTS,
};

const struct cli_option report_option_table[] = {
	{ .help = "Input" },
	{ 'i', "input", "TRACE",
	  "by default, the newer of trace.ctf and trace.dat" },
	{ OPT_SALVAGE, "salvage", NULL, "skip damaged parts of the trace" },
	{ OPT_KALLSYMS, "kallsyms", "FILE",
	  "add these symbols to those of the trace" },
	{ .help = "Which events" },
	{ OPT_CPU, "cpu", "LIST", "only these CPUs, such as 0,2-3" },
	{ OPT_FROM, "from", "TIME",
	  "start at this time, or at +TIME after the first event" },
	{ OPT_TO, "to", "TIME", "end at this time, in the same form" },
	{ 'F', NULL, "FILTER",
	  "only the events that match, as 'EVENT: FIELD == 1'" },
	{ 'v', NULL, NULL, "leave out the events that a later -F matches" },
	{ 'T', "filter-test", NULL,
	  "first show how each -F applies to each event" },
	{ OPT_PID, "pid", "LIST",
	  "only the events of these tasks, or about them" },
	{ OPT_COMM, "comm", "LIST",
	  "the same, for the tasks with these names" },
	{ 'I', NULL, NULL, "leave out the events in hard interrupts" },
	{ 'S', NULL, NULL, "leave out the events in soft interrupts" },
	{ .help = "How to print them" },
	{ OPT_JSON, "json", NULL, "print each event as a line of JSON" },
	{ OPT_LAYOUT, "layout", "3.1|3.4",
	  "print as this trace-cmd does; 3.4 adds the flags" },
	{ 'l', NULL, NULL, "show the interrupt and preemption state" },
	{ 'R', NULL, NULL,
	  "show raw fields, without the event's print format" },
	{ 'r', NULL, "EVENTS", "the same, only for these events" },
	{ 'N', NULL, NULL, "load no plugins" },
	{ 'L', NULL, NULL, "load only the user's own plugins" },
	{ 'n', NULL, "EVENTS", "use no plugin for these events" },
	{ 'O', NULL, "OPTION",
	  "set a plugin's option, such as fgraph:tailprint" },
	{ 'w', NULL, NULL, "show the latency of each wake-up, and a summary" },
	{ OPT_BOUNDARY, "boundary", NULL,
	  "show where each page or packet begins" },
	{ .help = "Times" },
	{ 't', NULL, NULL, "show times to the nanosecond" },
	{ OPT_TS_DIFF, "ts-diff", NULL, "show the time since the line before" },
	{ OPT_ALIGN_TS, "align-ts", NULL, "count from the first event" },
	{ OPT_TS_OFFSET, "ts-offset", "NS",
	  "add this to the times of the -i before it" },
	{ OPT_TS2SECS, "ts2secs", "HZ", "the clock rate of the -i before it" },
	{ OPT_TS2NS, "ts2ns", "HZ", "the same" },
	{ OPT_NODATE, "nodate", NULL,
	  "do not add the date that --date has recorded" },
	{ OPT_RAW_TS, "raw-ts", NULL,
	  "show the stored timestamps, without corrections" },
	{ OPT_TS_CHECK, "ts-check", NULL,
	  "warn of each event that goes back in time" },
	{ .help = "Instead of the events" },
	{ OPT_STAT, "stat", NULL,
	  "the statistics and the size of each CPU's buffer" },
	{ OPT_UNAME, "uname", NULL,
	  "the kernel and the program that made the trace" },
	{ OPT_VERSION, "version", NULL, "only the program" },
	{ OPT_CPUS, "cpus", NULL, "the CPUs that have events" },
	{ OPT_FIRST_EVENT, "first-event", NULL,
	  "the same, with the time of each one's first event" },
	{ OPT_LAST_EVENT, "last-event", NULL,
	  "the same, with the time of the last" },
	{ 'E', NULL, NULL, "the names of the events that have a format" },
	{ OPT_EVENTS, "events", NULL, "the formats" },
	{ OPT_EVENT, "event", "EVENT",
	  "the formats that match EVENT or SYSTEM:EVENT" },
	{ OPT_CHECK_EVENTS, "check-events", NULL,
	  "fail if a format cannot be parsed" },
	{ 'f', NULL, NULL, "the kernel's symbols" },
	{ 'P', NULL, NULL, "the strings of trace_printk()" },
	{ 'e', NULL, NULL, "the byte order" },
	{ 'p', NULL, NULL, "the page size" },
	{ .help = "Messages" },
	{ 'q', NULL, NULL, "print no warnings" },
	{ 'V', NULL, "[LEVEL]", "the same as --verbose" },
	{},
};

const struct cli_option report_refused_table[] = {
	{ OPT_DEBUG, "debug", NULL,
	  "ringtap does not keep the offsets of records; --boundary shows where the pages begin, and --ts-diff the steps in time" },
	{},
};

const struct cli_option report_abbreviations[] = {
	{ OPT_CPU, "c", "LIST", "" },	  { OPT_FROM, "f", "TIME", "" },
	{ OPT_TO, "t", "TIME", "" },	  { OPT_SALVAGE, "s", NULL, "" },
	{ OPT_TS2SECS, "ts2", "HZ", "" }, {},
};

static const struct {
	int id;
	enum report_query query;
	const char *name;
} queries[] = {
	{ OPT_STAT, QUERY_STATS, "--stat" },
	{ OPT_UNAME, QUERY_UNAME, "--uname" },
	{ OPT_VERSION, QUERY_VERSION, "--version" },
	{ OPT_CPUS, QUERY_CPUS, "--cpus" },
	{ OPT_FIRST_EVENT, QUERY_CPUS, "--first-event" },
	{ OPT_LAST_EVENT, QUERY_CPUS, "--last-event" },
	{ 'E', QUERY_EVENT_NAMES, "-E" },
	{ 'P', QUERY_PRINTK, "-P" },
	{ 'f', QUERY_FUNCTIONS, "-f" },
	{ OPT_CHECK_EVENTS, QUERY_CHECK, "--check-events" },
	{ OPT_EVENT, QUERY_SOME_FORMATS, "--event" },
	{ OPT_EVENTS, QUERY_FORMATS, "--events" },
	{ 'e', QUERY_BYTE_ORDER, "-e" },
	{ 'p', QUERY_PAGE_SIZE, "-p" },
};

static int take_pids(struct report_selection *selection, const char *text)
{
	struct strings list = {};
	char **item;
	int err = 0;
	u64 tid = 0;

	strings_split(&list, text, ", ");
	if (!list.count)
		strings_add(&list, text);
	vec_for_each(item, &list) {
		err = err ?: number_argument("--pid", *item, 0, INT_MAX, &tid);
		vec_push(&selection->tids, (s32)tid);
	}
	strings_free(&list);
	return err;
}

static int take_comms(struct report_selection *selection, const char *text)
{
	if (!text[strspn(text, ",")])
		return fail(
			"--comm takes the names of tasks, such as cat,sleep");
	strings_split(&selection->comms, text, ",");
	return 0;
}

static int take_offset(struct time_options *times, const char *text)
{
	u64 size;

	if (!parse_number(text + (*text == '-' || *text == '+'), 0, 1ull << 62,
			  &size))
		return fail(
			"--ts-offset takes a whole number of nanoseconds, such as -1000, not '%s'",
			text);
	times->offset = *text == '-' ? -(s64)size : (s64)size;
	return 0;
}

/* Returns the time options of the last -i, or before any -i those of all traces. */
static struct time_options *current_times(struct report_options *options)
{
	return options->times.count ?
		       &options->times.items[options->times.count - 1] :
		       &options->default_times;
}

static int take_value(struct report_options *options, int id, char *text)
{
	struct report_selection *selection = &options->text.selection;
	struct plugin_options *plugins = &options->text.tep.plugins;

	switch (id) {
	case 'i':
		strings_add(&options->traces.arguments, text);
		vec_push(&options->times, options->default_times);
		return 0;
	case OPT_KALLSYMS:
		options->kallsyms = text;
		return 0;
	case OPT_CPU:
		options->has_cpus = true;
		return cpus_argument("--cpu", text, &options->cpus);
	case OPT_FROM:
		return time_argument("--from", text, &options->range.from);
	case OPT_TO:
		return time_argument("--to", text, &options->range.to);
	case 'F':
		return filters_add(is_given("-v") ? &selection->unwanted :
						    &selection->wanted,
				   text);
	case OPT_PID:
		return take_pids(selection, text);
	case OPT_COMM:
		return take_comms(selection, text);
	case OPT_LAYOUT:
		return layout_choose("--layout", text);
	case 'r':
		return plugin_options_add_style(plugins, text,
						TEP_EVENT_FL_PRINTRAW);
	case 'n':
		return plugin_options_add_style(plugins, text,
						TEP_EVENT_FL_NOHANDLE);
	case 'O':
		strings_add(&plugins->settings, text);
		return 0;
	case OPT_TS_OFFSET:
		return take_offset(current_times(options), text);
	case OPT_TS2SECS:
	case OPT_TS2NS:
		return number_argument("--ts2secs", text, 1, 1ull << 62,
				       &current_times(options)->frequency);
	case OPT_EVENT:
		if (options->format_pattern)
			return fail(
				"--event takes one pattern, and is given twice; write 'A|B'");
		options->format_pattern = text;
		return listing_check_pattern(text);
	case 'q':
		return take_log_level("none");
	case 'V':
		return take_log_level(text ?: "info");
	}
	return 0;
}

static int take_option(void *context, int id, char *text)
{
	struct report_options *options = context;
	struct text_options *shown = &options->text;
	size_t i;

	for (i = 0; i < ARRAY_SIZE(queries); i++)
		if (queries[i].id == id && queries[i].query > options->query)
			options->query = queries[i].query;
	options->is_profile |= id == OPT_PROFILE;
	if (is_profile_option(id))
		return profile_option_take(&options->profile, id, text);
	options->shows_first |= id == OPT_FIRST_EVENT;
	options->shows_last |= id == OPT_LAST_EVENT;
	options->aligns_times |= id == OPT_ALIGN_TS;
	options->input.salvage |= id == OPT_SALVAGE;
	if (id == 'I' || id == 'S')
		shown->selection.hidden_flags |= id == 'I' ? RECORD_IN_HARDIRQ :
							     RECORD_IN_SOFTIRQ;
	shown->tep.nanoseconds |= id == 't';
	shown->tep.plugins.skips_all |= id == 'N';
	shown->tep.plugins.skips_system |= id == 'L';
	shown->latency |= id == 'l';
	shown->raw |= id == 'R';
	shown->json |= id == OPT_JSON;
	shown->shows_wakeups |= id == 'w';
	shown->checks_order |= id == OPT_TS_CHECK;
	shown->marks_subbuffers |= id == OPT_BOUNDARY;
	return take_value(options, id, text);
}

/* Gives each trace its time options, once all options are known. */
static void finish_times(struct report_options *options)
{
	struct time_options *times;

	while (options->times.count < options->traces.arguments.count)
		vec_push(&options->times, options->default_times);
	vec_for_each(times, &options->times) {
		times->no_date = is_given("--nodate");
		if (is_given("--raw-ts"))
			*times = (struct time_options){ .is_raw = true };
	}
	options->traces.times = options->times.items;
	if (options->default_times.offset && options->times.count > 1)
		warning("--ts-offset is before any -i, so it moves all traces; put it after the -i that it is for");
}

static void warn_of_unused_in_query(enum report_query query)
{
	const char *reason = "when no events are printed";
	size_t i;

	for (i = 0; i < ARRAY_SIZE(queries); i++)
		if (queries[i].query != query)
			warn_if_given(
				queries[i].name,
				"beside another option that replaces the events");
	warn_if_given(
		"--cpu --from --to -F -T --pid --comm -I -S --layout -l -R -r -n -O -w --boundary --ts-diff --align-ts --ts-check --profile",
		reason);
	if (query != QUERY_CPUS)
		warn_if_given(
			"-t --ts-offset --ts2secs --ts2ns --nodate --raw-ts",
			reason);
	if (query != QUERY_FUNCTIONS)
		warn_if_given("--kallsyms", reason);
}

static void warn_of_unused(const struct report_options *options)
{
	warn_unless_followed("-v", "-F");
	if (is_given("--raw-ts"))
		warn_if_given("--ts-offset --ts2secs --ts2ns", "with --raw-ts");
	if (!options->is_profile)
		warn_if_given("-H -G --by-comm", "without --profile");
	if (options->query) {
		warn_of_unused_in_query(options->query);
	} else if (options->is_profile) {
		warn_if_given("-t -l -R " TEXT_OPTIONS, "with --profile");
	} else if (options->text.json) {
		warn_if_given("-t -l -R",
			      "with --json, which always has that detail");
		warn_if_given(TEXT_OPTIONS, "with --json");
	} else if (!is_given("-F")) {
		warn_if_given("-T", "without -F");
	}
}

/* Returns 0, -1 or OPTIONS_DONE. In each case, call report_options_free(). */
int report_options_read(const struct command *command, int argc, char **argv,
			struct report_options *options)
{
	int ret = read_options_and_traces(command, argc, argv, take_option,
					  options, &options->traces.arguments);

	if (ret)
		return ret;
	if (options->query && options->text.json)
		return fail(
			"--json prints only events; `ringtap info --json` describes a trace");
	if (options->is_profile && options->text.json)
		return fail(
			"--profile has no JSON form; `ringtap analyze` has --json");
	finish_times(options);
	options->input.checks_order = options->text.checks_order;
	options->input.keeps_subbuffers = options->text.marks_subbuffers;
	warn_of_unused(options);
	return 0;
}

void report_options_free(struct report_options *options)
{
	strings_free(&options->traces.arguments);
	hook_list_free(&options->profile.hooks);
	free(options->times.items);
	plugin_options_free(&options->text.tep.plugins);
	report_selection_free(&options->text.selection);
}
