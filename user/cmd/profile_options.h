/* SPDX-License-Identifier: GPL-2.0-only */
/* The options for profiles, in `report` and in the commands that record. */
#ifndef RINGTAP_CMD_PROFILE_OPTIONS_H
#define RINGTAP_CMD_PROFILE_OPTIONS_H

#include "cmd/command.h"
#include "profile/profile.h"

enum {
	OPT_PROFILE = 16 * FIRST_LONG_OPTION,
	OPT_BY_COMM,
};

/* --profile, -H, -G and --by-comm. */
extern const struct cli_option report_profile_option_table[];

static inline bool is_profile_option(int id)
{
	return id == 'H' || id == 'G' || id == OPT_BY_COMM;
}

int profile_option_take(struct profile_options *options, int id,
			const char *text);

#endif /* RINGTAP_CMD_PROFILE_OPTIONS_H */
