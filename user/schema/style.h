/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef RINGTAP_SCHEMA_STYLE_H
#define RINGTAP_SCHEMA_STYLE_H

#include "schema/class.h"

/**
 * struct ctf_style - how a trace is stored as CTF
 * @rename: Gives a class other names and values, which some viewers expect.
 *          NULL keeps those of the kernel.
 * @symbols: events get the names of their addresses, and bprint gets its text
 * @packetize: the metadata is stored in packets
 * @index: each stream has an index file
 *
 * Only @rename and @symbols change the bytes of events. A style of all zeros
 * changes nothing, and is the one for every format but CTF.
 */
struct ctf_style {
	void (*rename)(struct event_class *class);
	bool symbols;
	bool packetize;
	bool index;
};

#endif /* RINGTAP_SCHEMA_STYLE_H */
