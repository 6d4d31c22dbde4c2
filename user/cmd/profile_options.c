// SPDX-License-Identifier: GPL-2.0-only
#include "cmd/profile_options.h"

const struct cli_option report_profile_option_table[] = {
	{ .help = "Profile" },
	{ OPT_PROFILE, "profile", NULL,
	  "show where each task spent its time, instead of the events" },
	{ 'H', NULL, "HOOK",
	  "also time a pair of events, as START,FIELD/END,FIELD" },
	{ 'G', NULL, NULL, "count interrupts for each CPU, not for each task" },
	{ OPT_BY_COMM, "by-comm", NULL, "add up the tasks that have one name" },
	{},
};

/* is_profile_option() must be true for @id. */
int profile_option_take(struct profile_options *options, int id,
			const char *text)
{
	options->has_global_interrupts |= id == 'G';
	options->by_comm |= id == OPT_BY_COMM;
	return id == 'H' ? hooks_add(&options->hooks, text) : 0;
}
