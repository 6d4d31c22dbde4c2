/* SPDX-License-Identifier: GPL-2.0-only */
/* The options of `ringtap report`. */
#ifndef RINGTAP_CMD_REPORT_OPTIONS_H
#define RINGTAP_CMD_REPORT_OPTIONS_H

#include "cmd/profile_options.h"
#include "merge/merge.h"
#include "model/time_range.h"
#include "report/printer.h"

struct report_options {
	struct trace_list traces;
	struct input_options input;
	struct text_options text;
	bool is_profile;
	struct profile_options profile;
	struct time_range range;
	bool has_cpus;
	struct cpus cpus;
};

extern const struct cli_option report_option_table[];
extern const struct cli_option report_abbreviations[];

int report_options_read(const struct command *command, int argc, char **argv,
			struct report_options *options);
void report_options_free(struct report_options *options);

#endif /* RINGTAP_CMD_REPORT_OPTIONS_H */
