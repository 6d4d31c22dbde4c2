/* SPDX-License-Identifier: GPL-2.0-only */
/* Decodes CTF traces into a store of ftrace records, in one pass. */
#ifndef RINGTAP_FORMAT_BABELTRACE_DECODER_H
#define RINGTAP_FORMAT_BABELTRACE_DECODER_H

#include "format/babeltrace/child.h"
#include "format/babeltrace/graph.h"
#include "format/babeltrace/store.h"
#include "model/trace.h"

/**
 * struct gap - a place where the damaged part of a stream was left out
 * @cpu: the CPU of the stream
 * @time: a time between the events before and those after
 * @damage: see &block_head.damage
 */
struct gap {
	u32 cpu;
	u64 time;
	u32 damage;
};

struct gaps {
	struct gap *items;
	size_t count;
};

enum decoded_text {
	/* See &classes.formats. */
	DECODED_FORMATS,
	/* One warning on each line. */
	DECODED_WARNINGS,
	DECODED_UNAME,
	DECODED_CMDLINES,
	DECODED_STATE,
	NR_DECODED_TEXTS,
};

/**
 * struct decoding - what the decoder is given, and what it finds
 * @path: what the user named, for messages
 * @folders: the folders of the traces
 * @gaps: where to mark a loss, sorted by time; NULL unless the traces are salvaged
 * @fd: the store, which must be empty
 * @tracer: the name of the tracer of the first trace
 * @clock: the clock of all traces
 * @begin: the time of the first event that has one
 * @nr_cpus: one more than the highest CPU number
 * @long_size: sizeof(long) in the traced kernel
 * @max_record: the size of the largest record
 * @texts: where the store has each &enum decoded_text
 * @chains: where it has the records of each CPU
 */
struct decoding {
	const char *path;
	const struct trace_folders *folders;
	const struct gaps *gaps;
	int fd;

	char tracer[32];
	struct trace_clock clock;
	u64 begin;
	u32 nr_cpus;
	u32 long_size;
	u32 max_record;
	struct extent texts[NR_DECODED_TEXTS];
	struct extent chains[MAX_CPUS];
};

/* This is the &child.work for a &struct decoding. */
int decode_traces(void *decoding);

#endif /* RINGTAP_FORMAT_BABELTRACE_DECODER_H */
