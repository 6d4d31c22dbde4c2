/* SPDX-License-Identifier: GPL-2.0-only */
/* How a trace's events show in CTF. */
#ifndef RINGTAP_SCHEMA_STYLE_H
#define RINGTAP_SCHEMA_STYLE_H

#include "util/buf.h"

enum naming {
	NAMES_LTTNG,
	NAMES_FTRACE,
};

/**
 * struct ctf_style - the choices; all zeros is the default
 * @names: of events and fields, and with them some values
 * @symbols: events get the names of their addresses, and bprint its text
 * @packetize: the metadata is in packets
 * @index: each stream has an index file
 *
 * Only @names and @symbols change the bytes of events.
 */
struct ctf_style {
	enum naming names;
	bool symbols;
	bool packetize;
	bool index;
};

#define PLAIN_STYLE ((struct ctf_style){ .names = NAMES_FTRACE })

bool naming_parse(enum naming *names, const char *text);
void ctf_style_print(const struct ctf_style *style, struct buf *info);
bool ctf_style_parse(struct ctf_style *style, const char *info);

#endif /* RINGTAP_SCHEMA_STYLE_H */
