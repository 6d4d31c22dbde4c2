/* SPDX-License-Identifier: GPL-2.0-only */
/* The options that choose the output format, in every command that writes a trace. */
#ifndef RINGTAP_CMD_FORMAT_OPTIONS_H
#define RINGTAP_CMD_FORMAT_OPTIONS_H

#include "cmd/command.h"
#include "format/format.h"

/* These ids are above the ids of every other option. */
#define FIRST_FORMAT_OPTION (3 * FIRST_LONG_OPTION)

enum {
	OPT_FORMAT = FIRST_FORMAT_OPTION,
	OPT_FILE_VERSION,
	OPT_COMPRESSION,
	OPT_ALL_SYMBOLS,
	OPT_CTF_VERSION,
};

extern const struct cli_option format_option_table[];

int format_option_take(const struct format **format,
		       struct write_options *options, int id, const char *text);

#endif /* RINGTAP_CMD_FORMAT_OPTIONS_H */
