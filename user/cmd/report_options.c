// SPDX-License-Identifier: GPL-2.0-only
#include "cmd/report_options.h"
#include "cmd/values.h"
#include "util/log.h"

enum {
	OPT_CPU = FIRST_LONG_OPTION,
	OPT_FROM,
	OPT_TO,
	OPT_SALVAGE,
	OPT_JSON,
	OPT_PID,
	OPT_COMM,
};

const struct cli_option report_option_table[] = {
	{ .help = "Options" },
	{ 'i', "input", "TRACE",
	  "by default, the newer of trace.ctf and trace.dat" },
	{ 't', NULL, NULL, "show times to the nanosecond" },
	{ 'l', NULL, NULL, "show the interrupt and preemption state" },
	{ 'R', NULL, NULL,
	  "show raw fields, without the event's print format" },
	{ OPT_JSON, "json", NULL, "print each event as a line of JSON" },
	{ OPT_CPU, "cpu", "LIST", "only these CPUs, such as 0,2-3" },
	{ OPT_FROM, "from", "TIME",
	  "start at this time, or at +TIME after the first event" },
	{ OPT_TO, "to", "TIME", "end at this time, in the same form" },
	{ 'F', NULL, "FILTER",
	  "only the events that match, as 'EVENT: FIELD == 1'" },
	{ 'v', NULL, NULL, "leave out the events that a later -F matches" },
	{ OPT_PID, "pid", "LIST",
	  "only the events of these tasks, or about them" },
	{ OPT_COMM, "comm", "LIST",
	  "the same, for the tasks with these names" },
	{ 'I', NULL, NULL, "leave out the events in hard interrupts" },
	{ 'S', NULL, NULL, "leave out the events in soft interrupts" },
	{ OPT_SALVAGE, "salvage", NULL, "skip damaged parts of the trace" },
	{},
};

const struct cli_option report_abbreviations[] = {
	{ OPT_CPU, "c", "LIST", "" },
	{},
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

static int take_option(void *context, int id, char *text)
{
	struct report_options *options = context;
	struct report_selection *selection = &options->text.selection;

	options->is_profile |= id == OPT_PROFILE;
	if (is_profile_option(id))
		return profile_option_take(&options->profile, id, text);

	switch (id) {
	case 'i':
		strings_add(&options->traces.arguments, text);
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
	case 'I':
		selection->hidden_flags |= RECORD_IN_HARDIRQ;
		return 0;
	case 'S':
		selection->hidden_flags |= RECORD_IN_SOFTIRQ;
		return 0;
	}
	options->input.salvage |= id == OPT_SALVAGE;
	options->text.tep.nanoseconds |= id == 't';
	options->text.latency |= id == 'l';
	options->text.raw |= id == 'R';
	options->text.json |= id == OPT_JSON;
	return 0;
}

/* Returns 0, -1 or OPTIONS_DONE. In each case, call report_options_free(). */
int report_options_read(const struct command *command, int argc, char **argv,
			struct report_options *options)
{
	int ret = read_options_and_traces(command, argc, argv, take_option,
					  options, &options->traces.arguments);

	if (!ret && options->is_profile && options->text.json)
		return fail(
			"--profile has no JSON form; `ringtap analyze` has --json");
	return ret;
}

void report_options_free(struct report_options *options)
{
	strings_free(&options->traces.arguments);
	hook_list_free(&options->profile.hooks);
	report_selection_free(&options->text.selection);
}
