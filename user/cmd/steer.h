/* SPDX-License-Identifier: GPL-2.0-only */
/* What the commands that deal with a background recording share. */
#ifndef RINGTAP_CMD_STEER_H
#define RINGTAP_CMD_STEER_H

#include "cmd/command.h"

#define OPT_RECORDING_NAME FIRST_LONG_OPTION

/* --name and -q */
extern const struct cli_option steer_option_table[];
extern const struct cli_option steer_refused_table[];

int take_steer_option(void *name, int id, char *text);
int read_only_options(const struct command *command, int argc, char **argv,
		      int (*take)(void *settings, int id, char *argument),
		      void *settings);

#endif /* RINGTAP_CMD_STEER_H */
