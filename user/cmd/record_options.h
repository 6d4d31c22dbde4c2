/* SPDX-License-Identifier: GPL-2.0-only */
/* Reads the command line of `record`, `stream` and `start`. */
#ifndef RINGTAP_CMD_RECORD_OPTIONS_H
#define RINGTAP_CMD_RECORD_OPTIONS_H

#include "cmd/command.h"
#include "record/options.h"

/* record_options_read() takes this option, which only `stream` has in its tables. */
#define OPT_STREAM_JSON FIRST_LONG_OPTION

enum {
	OPT_KPROBE = OPT_STREAM_JSON + 1,
	OPT_UPROBE,
	OPT_USER_STACKS,
	OPT_PROC_MAP,
	OPT_CONTEXT,
	OPT_SYSCALL_BYTES,
	OPT_MODULE,
	OPT_MAX_GRAPH_DEPTH,
	OPT_FUNC_STACK,
	OPT_CGROUP,
	OPT_NO_FILTER,
	OPT_USER,
	OPT_DURATION,
	OPT_SUBBUF_SIZE,
	OPT_CMDLINES_SIZE,
	OPT_DATE,
	OPT_LANE,
	OPT_NO_MODULE,
	OPT_POLL,
	OPT_FAIL_ON_LOSS,
	OPT_SET_STDERR,
};

extern const struct cli_option record_option_table[];
extern const struct cli_option stream_abbreviation_table[];
extern const struct cli_option record_refused_table[];

int record_options_read(const struct command *command, int argc, char **argv,
			struct record_options *options);
int record_options_read_by_instance(const struct command *command, int argc,
				    char **argv,
				    struct record_options *options);

#endif /* RINGTAP_CMD_RECORD_OPTIONS_H */
