/* SPDX-License-Identifier: GPL-2.0-only */
/* The options of every command that writes CTF. */
#ifndef RINGTAP_CMD_CTF_OPTIONS_H
#define RINGTAP_CMD_CTF_OPTIONS_H

#include "cmd/command.h"
#include "format/ctf/style.h"

enum {
	/* These ids are above the ids of every command's own options. */
	FIRST_CTF_OPTION = 2 * FIRST_LONG_OPTION,
	OPT_NAMES = FIRST_CTF_OPTION,
	OPT_SYMBOLS,
	OPT_PACKETIZE_METADATA,
	OPT_INDEX,
};

extern const struct cli_option ctf_option_table[];
extern const struct cli_option ctf_abbreviation_table[];

int ctf_option_take(struct ctf_style *style, int id, const char *text);

#endif /* RINGTAP_CMD_CTF_OPTIONS_H */
