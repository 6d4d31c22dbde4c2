// SPDX-License-Identifier: GPL-2.0-only
/* `ringtap split`: cuts a trace into smaller ones. */
#include "cmd/command.h"
#include "cmd/ctf_options.h"
#include "cmd/values.h"
#include "convert/split.h"
#include "util/interrupt.h"
#include "util/log.h"

enum {
	OPT_TOP = FIRST_LONG_OPTION
};

static const struct cli_option options_table[] = {
	{ .help = "Input and output" },
	{ 'i', NULL, "IN", "the trace; several are merged" },
	{ 'o', NULL, "OUT", "the name of the piece; by default, IN.1" },
	{ 'r', NULL, NULL, "write every piece, as OUT.0001 and so on" },
	{ 'q', "quiet", NULL, "print only warnings and errors" },
	{ .help = "The size of a piece, for each instance" },
	{ 's', NULL, "N", "seconds" },
	{ 'm', NULL, "N", "milliseconds" },
	{ 'u', NULL, "N", "microseconds" },
	{ 'e', NULL, "N", "events" },
	{ 'p', NULL, "N", "pages of a trace.dat; implies -c" },
	{ 'c', NULL, NULL, "the size is for each CPU" },
	{ .help = "What to keep" },
	{ 'C', NULL, "LIST", "only these CPUs, such as 1 or 0,2-3" },
	{ OPT_TOP, "top", NULL, "the top instance" },
	{ 'b', NULL, "NEW", "after --top: make it an instance of this name" },
	{ 'B', NULL, "INSTANCE", "this instance" },
	{ 't', NULL, NULL, "after -B: make it the top instance" },
	{},
};

static int take_limit(struct piece_limit *limit, int id, const char *text,
		      enum piece_unit unit, u64 scale)
{
	const char option[] = { '-', (char)id, 0 };

	if (limit->unit != PIECE_UNLIMITED)
		return fail("split takes only one of -s, -m, -u, -e and -p");
	if (number_argument(option, text, 1, ~0ull / scale, &limit->count))
		return -1;
	limit->unit = unit;
	limit->count *= scale;
	limit->is_per_cpu |= unit == PIECE_PAGES;
	return 0;
}

/* Takes -b, which has a @new_name, or -t. */
static int rename_last(struct split_options *options, const char *new_name)
{
	size_t count = options->instances.count;
	struct kept_instance *last =
		count ? &options->instances.items[count - 1] : NULL;

	if (!new_name && (!last || !last->old_name))
		return fail("-t needs -B before it");
	if (new_name && (!last || last->old_name || last->new_name))
		return fail("-b needs --top before it");
	if (new_name && !trace_instance_name_is_valid(new_name))
		return fail("-b takes the name of an instance, not '%s'",
			    new_name);
	last->new_name = new_name;
	return 0;
}

static int take_option(void *context, int id, char *text)
{
	struct split_options *options = context;
	struct convert_options *convert = &options->convert;
	struct piece_limit *limit = &options->limit;

	switch (id) {
	case 'i':
		strings_add(&convert->in.arguments, text);
		return 0;
	case 'o':
		convert->out = text;
		if (!*text || target_kind_of(text) != TARGET_DISK)
			return fail("-o takes the name of a file, not '%s'",
				    text);
		return 0;
	case 'r':
		options->repeats = true;
		return 0;
	case 'q':
		log_set_quiet(true);
		return 0;
	case 's':
		return take_limit(limit, id, text, PIECE_NANOSECONDS, NS_PER_S);
	case 'm':
		return take_limit(limit, id, text, PIECE_NANOSECONDS,
				  NS_PER_MS);
	case 'u':
		return take_limit(limit, id, text, PIECE_NANOSECONDS,
				  NS_PER_US);
	case 'e':
		return take_limit(limit, id, text, PIECE_EVENTS, 1);
	case 'p':
		return take_limit(limit, id, text, PIECE_PAGES, 1);
	case 'c':
		limit->is_per_cpu = true;
		return 0;
	case 'C':
		convert->slice.cpus = &convert->cpus;
		return cpus_argument("-C", text, &convert->cpus);
	case OPT_TOP:
	case 'B':
		vec_push(&options->instances,
			 (struct kept_instance){ text, text });
		return 0;
	default:
		return rename_last(options, text);
	}
}

/* NULL stands for the top instance. */
static bool is_same_name(const char *a, const char *b)
{
	return a && b ? streq(a, b) : a == b;
}

static int check_instances(const struct split_options *options)
{
	const struct kept_instance *one, *earlier;

	vec_for_each(one, &options->instances) {
		for (earlier = options->instances.items; earlier < one;
		     earlier++) {
			if (is_same_name(one->old_name, earlier->old_name))
				return fail("%s%s is given twice",
					    one->old_name ? "-B " : "--top",
					    one->old_name ?: "");
			if (is_same_name(one->new_name, earlier->new_name))
				return fail(
					"two instances would both become %s",
					one->new_name ?: "the top instance");
		}
	}
	return 0;
}

/* As in trace-cmd, a time of 0 leaves that end open. Sets *@ns to its length. */
static int take_time(const char *label, const char *text, const char **time,
		     u64 *ns)
{
	if (!time_range_is_valid_end(text))
		return fail(
			"%s is a time such as 1042.5 or +200ms, not '%s'; name the trace with -i",
			label, text);
	if (!parse_duration(text + (*text == '+'), ns) || *ns || *text == '+')
		*time = text;
	return 0;
}

static int read_arguments(int argc, char **argv, struct split_options *options)
{
	int at = read_options(&split_command, argc, argv, take_option, options);
	struct time_range *range = &options->convert.slice.range;
	struct strings *inputs = &options->convert.in.arguments;
	u64 start = 0, end = 0;

	if (at < 0)
		return at;
	if (argc - at > 2)
		return fail(
			"split takes at most two times, and was also given '%s'",
			argv[at + 2]);
	if ((at < argc && take_time("START", argv[at], &range->from, &start)) ||
	    (at + 1 < argc && take_time("END", argv[at + 1], &range->to, &end)))
		return -1;
	if (end && end < start && (*range->from == '+') == (*range->to == '+'))
		return fail("the end %s is before the start %s", range->to,
			    range->from);
	if (options->limit.unit == PIECE_UNLIMITED)
		warn_if_given("-c", "without -s, -m, -u or -e");
	if (!inputs->count)
		vec_push(inputs, newest_default_trace());
	return check_instances(options);
}

static int run(const struct command *command, int argc, char **argv)
{
	struct split_options options = { .convert.slice.style =
						 DEFAULT_CTF_STYLE };
	int status = read_arguments(argc, argv, &options);

	if (status) {
		status = status_of_bad_options(status);
	} else {
		interrupt_catch();
		status = split_traces(&options) ? EXIT_FAILURE : EXIT_SUCCESS;
		interrupt_deliver();
	}
	strings_free(&options.convert.in.arguments);
	free(options.instances.items);
	return status;
}

const struct command split_command = {
	.name = "split",
	.synopsis = "[OPTIONS] [START [END]]",
	.summary = "Cut a trace into smaller traces",
	.options = { options_table },
	.run = run,
};
