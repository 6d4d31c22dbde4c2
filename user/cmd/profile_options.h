/* SPDX-License-Identifier: GPL-2.0-only */
/* The options for profiles, in `report` and in the commands that record. */
#ifndef RINGTAP_CMD_PROFILE_OPTIONS_H
#define RINGTAP_CMD_PROFILE_OPTIONS_H

#include "cmd/command.h"
#include "record/options.h"

enum {
	OPT_PROFILE = 16 * FIRST_LONG_OPTION,
	OPT_BY_COMM,
	OPT_STDERR,
};

/* A command has one of the first two tables, and after it the third. */
extern const struct cli_option report_profile_option_table[];
extern const struct cli_option record_profile_option_table[];
extern const struct cli_option profile_option_table[];

static inline bool is_profile_option(int id)
{
	return id == 'H' || id == 'G' || id == OPT_BY_COMM;
}

static inline bool is_record_profile_option(int id)
{
	return is_profile_option(id) || id == OPT_PROFILE || id == OPT_STDERR ||
	       id == 'S';
}

int profile_option_take(struct profile_options *options, int id,
			const char *text);
int record_profile_option_take(struct record_options *options,
			       struct ftrace_config *config, int id,
			       const char *text);
void profile_complete_options(const struct command *command,
			      struct record_options *options);

#endif /* RINGTAP_CMD_PROFILE_OPTIONS_H */
