/* SPDX-License-Identifier: GPL-2.0-only */
/* Runs `ringtap record` for another command. */
#ifndef RINGTAP_CMD_RECORD_H
#define RINGTAP_CMD_RECORD_H

#include "record/options.h"

int record_with(struct record_options *options, s32 *command_pid);
int record_run(int argc, char **argv, bool is_temporary, s32 *command_pid);

#endif /* RINGTAP_CMD_RECORD_H */
