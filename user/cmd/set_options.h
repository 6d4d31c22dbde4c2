/* SPDX-License-Identifier: GPL-2.0-only */
/* The options of `ringtap set`, and which of them suit which target. */
#ifndef RINGTAP_CMD_SET_OPTIONS_H
#define RINGTAP_CMD_SET_OPTIONS_H

#include "cmd/command.h"
#include "record/options.h"

extern const struct cli_option set_option_table[];
extern const struct cli_option set_refused_table[];

int set_options_read(const struct command *command, int argc, char **argv,
		     struct record_options *options);
bool has_own_settings(const struct ftrace_config *config);
int check_for_recording(const struct ftrace_config *config, const char *name);

#endif /* RINGTAP_CMD_SET_OPTIONS_H */
