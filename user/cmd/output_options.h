/* SPDX-License-Identifier: GPL-2.0-only */
/* The options that choose and configure a recording's output. */
#ifndef RINGTAP_CMD_OUTPUT_OPTIONS_H
#define RINGTAP_CMD_OUTPUT_OPTIONS_H

#include "cmd/command.h"
#include "record/options.h"

/* These ids are above those in record_options.c and below FIRST_CTF_OPTION. */
#define FIRST_OUTPUT_OPTION (FIRST_LONG_OPTION + 128)

enum {
	OPT_TEMP = FIRST_OUTPUT_OPTION,
	OPT_ROTATE_SIZE,
	OPT_ROTATE_TIME,
	OPT_KEEP,
	OPT_LIVE,
	OPT_FLUSH,
	OPT_NAME,
	OPT_FOREGROUND,
	OPT_FORK,
	OPT_SNAPSHOT_ON,
	OPT_SNAPSHOT_ON_LATENCY,
	OPT_SNAPSHOT_DIR,
	OPT_SNAPSHOT_AFTER,
	OPT_SNAPSHOT_INTERVAL,
	OPT_SNAPSHOT_LIMIT,
};

extern const struct cli_option output_option_table[];
extern const struct cli_option long_recording_option_table[];
extern const struct cli_option daemon_option_table[];

bool is_output_option(int id);
int output_option_take(struct record_options *options, int id,
		       const char *text);
int output_options_check(const struct record_options *options,
			 const struct format *format);

#endif /* RINGTAP_CMD_OUTPUT_OPTIONS_H */
