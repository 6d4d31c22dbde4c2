/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Records several instances into one trace. Each instance has a session of its own.
 * The last is the leader: it runs the command, decides when the recording ends, and
 * its loop serves the others too.
 */
#ifndef RINGTAP_RECORD_GROUP_H
#define RINGTAP_RECORD_GROUP_H

#include "record/options.h"
#include "record/target.h"

int group_record(struct record_options *options, struct target *output,
		 s32 *command_pid);

#endif /* RINGTAP_RECORD_GROUP_H */
