/* SPDX-License-Identifier: GPL-2.0-only */
/* The options that say where a recording goes. */
#ifndef RINGTAP_CMD_OUTPUT_OPTIONS_H
#define RINGTAP_CMD_OUTPUT_OPTIONS_H

#include "cmd/command.h"
#include "record/options.h"

/* Above those of what to record, and below those of CTF. */
#define FIRST_OUTPUT_OPTION (FIRST_LONG_OPTION + 128)

extern const struct cli_option output_option_table[];
extern const struct cli_option lasting_option_table[];
extern const struct cli_option daemon_option_table[];

bool is_output_option(int id);
int output_option_take(struct record_options *options, int id,
		       const char *text);
int output_options_check(const struct record_options *options,
			 const struct format *format);

#endif /* RINGTAP_CMD_OUTPUT_OPTIONS_H */
