/* SPDX-License-Identifier: GPL-2.0-only */
/* The options of `ringtap report`. */
#ifndef RINGTAP_CMD_REPORT_OPTIONS_H
#define RINGTAP_CMD_REPORT_OPTIONS_H

#include "cmd/profile_options.h"
#include "merge/merge.h"
#include "model/time_range.h"
#include "report/printer.h"

/*
 * What to print instead of the events. As in trace-cmd, a later one in this list wins
 * over an earlier one.
 */
enum report_query {
	QUERY_NONE,
	QUERY_STATS,
	QUERY_UNAME,
	QUERY_VERSION,
	QUERY_CPUS,
	QUERY_EVENT_NAMES,
	QUERY_PRINTK,
	QUERY_FUNCTIONS,
	QUERY_CHECK,
	QUERY_SOME_FORMATS,
	QUERY_FORMATS,
	QUERY_BYTE_ORDER,
	QUERY_PAGE_SIZE,
};

struct report_options {
	struct trace_list traces;
	/* The array of @traces.times, and what its items begin as. */
	VEC(struct time_options) times;
	struct time_options default_times;
	bool aligns_times;
	struct input_options input;
	const char *kallsyms;
	struct text_options text;
	bool is_profile;
	struct profile_options profile;
	struct time_range range;
	bool has_cpus;
	struct cpus cpus;
	enum report_query query;
	const char *format_pattern;
	bool shows_first;
	bool shows_last;
};

extern const struct cli_option report_option_table[];
extern const struct cli_option report_refused_table[];
extern const struct cli_option report_abbreviations[];

int report_options_read(const struct command *command, int argc, char **argv,
			struct report_options *options);
void report_options_free(struct report_options *options);

#endif /* RINGTAP_CMD_REPORT_OPTIONS_H */
