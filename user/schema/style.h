/* SPDX-License-Identifier: GPL-2.0-only */
/* The options that change how a trace is stored as CTF. */
#ifndef RINGTAP_SCHEMA_STYLE_H
#define RINGTAP_SCHEMA_STYLE_H

#include "schema/class.h"

/**
 * struct ctf_style - how a trace is stored as CTF
 * @rename: Gives a class the names and values that some viewers expect. If it
 *          is NULL, classes keep the kernel's names and values.
 * @symbols: add the symbol of each address, and the text of trace_printk()
 * @packetize: store the metadata in packets
 * @index: write an index file for each stream
 * @is_version_2: the metadata is that of CTF 2, and not of CTF 1.8
 * @is_compressed: the streams are compressed with zstd
 *
 * Only @rename and @symbols change the bytes of events. A zeroed style changes
 * nothing. All formats other than CTF use a zeroed style.
 */
struct ctf_style {
	void (*rename)(struct event_class *class);
	bool symbols;
	bool packetize;
	bool index;
	bool is_version_2;
	bool is_compressed;
};

#endif /* RINGTAP_SCHEMA_STYLE_H */
