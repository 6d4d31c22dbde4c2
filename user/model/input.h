/* SPDX-License-Identifier: GPL-2.0-only */
/* A stored trace of any format that is open for reading. */
#ifndef RINGTAP_MODEL_INPUT_H
#define RINGTAP_MODEL_INPUT_H

#include "model/packet.h"
#include "model/time_options.h"
#include "model/write_options.h"

/**
 * struct input_options - how to read a stored trace; zeros are valid defaults
 * @style: the style of the packets that are encoded from a trace.dat
 * @salvage: skip damaged data, print a warning and record a loss
 * @is_silent: print no warnings, because another pass prints them
 * @advice: appended to the error about damage that @salvage would skip, or NULL
 * @work: the label of the progress display, or NULL to show no progress
 * @times: open_traces() sets this from &trace_list.times
 * @checks_order: warn of each event that is earlier than the one before it
 * @keeps_subbuffers: a packet has the events of exactly one stored page or packet
 */
struct input_options {
	struct ctf_style style;
	bool salvage;
	bool is_silent;
	const char *advice;
	const char *work;
	struct time_options times;
	bool checks_order;
	bool keeps_subbuffers;
};

/**
 * struct input - a stored trace that is open for one pass of reading
 * @trace: its description; reading may add classes
 * @streams: the source of packets for each stream
 * @options: the options that it was opened with
 * @format: its format, for messages, such as "trace.dat version 7, zstd"
 * @variant: the options that write the same version and compression
 * @size: the bytes of packet data in its files, for the progress display
 * @done: the bytes of @size that have been read
 * @nr_damaged: the number of damaged places that were skipped
 * @is_cut_off: a stream lacks the packet that marks its end
 * @close: closes the trace and frees this structure
 */
struct input {
	struct trace trace;
	VEC(struct packet_source *) streams;
	struct input_options options;
	char format[48];
	struct write_options variant;
	u64 size;
	u64 done;
	u64 nr_damaged;
	bool is_cut_off;
	void (*close)(struct input *input);
};

/**
 * struct written - the totals of a trace that was written from an input
 * @events: the number of events in the output
 * @lost: the number of events that the output marks as lost
 * @gap: it also marks a loss of unknown count
 * @bytes: the size of the output
 */
struct written {
	u64 events;
	u64 lost;
	bool gap;
	u64 bytes;
};

int input_advance(struct input *input, u64 bytes);
int input_damage(struct input *input, const char *format, ...) __printf(2, 3);
void check_time_order(u32 cpu, u64 previous, u64 time);

#endif /* RINGTAP_MODEL_INPUT_H */
