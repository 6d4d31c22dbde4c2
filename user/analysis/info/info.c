// SPDX-License-Identifier: GPL-2.0-only
/* `ringtap info` prints a summary of a stored trace. */
#include <stdio.h>

#include "analysis/info/overview.h"
#include "model/analysis.h"

static int run_info(const struct analysis_run *run)
{
	struct buf text __autobuf = {};
	struct trace_stats stats;
	const struct overview overview = { run->path, run->input, &stats,
					   run->top };
	int err = trace_stats_collect(&stats, run->input, run->reader);

	if (!err && run->json) {
		overview_print_json(&overview);
	} else if (!err) {
		overview_print_text(&text, &overview);
		fputs(text.data, stdout);
	}
	trace_stats_free(&stats);
	return err;
}

const struct analysis info_analysis = {
	.name = "info",
	.summary =
		"Summarize a trace: its CPUs, events, tasks, losses and rate",
	.json_help = "print JSON, with every event and task",
	.top_help = "list this many events, tasks and losses (10)",
	.run = run_info,
};
