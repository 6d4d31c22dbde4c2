/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef RINGTAP_MODEL_INPUT_H
#define RINGTAP_MODEL_INPUT_H

#include "model/packet.h"
#include "model/trace.h"

/**
 * struct input_options - how to read a stored trace; all zeros will do
 * @style: of the packets that are made of a trace.dat
 * @salvage: step over damage, with a warning and a mark of loss
 * @is_silent: give no warnings, as another reading will
 * @advice: follows the message about damage that @salvage would step over
 * @work: what to call the progress, if that is to be shown
 */
struct input_options {
	struct ctf_style style;
	bool salvage;
	bool is_silent;
	const char *advice;
	const char *work;
};

/**
 * struct input - a stored trace, open for reading once
 * @trace: its description. Reading may add classes.
 * @streams: its packets
 * @options: as it was opened
 * @format: for people to read, such as "trace.dat version 7, zstd"
 * @size: bytes of packet data in the files, to measure progress by
 * @done: how many of them have been read
 * @nr_damaged: places that were stepped over
 * @is_cut_off: a stream was found to have no end
 * @close: frees it all
 */
struct input {
	struct trace trace;
	VEC(struct packet_source *) streams;
	struct input_options options;
	char format[48];
	u64 size;
	u64 done;
	u64 nr_damaged;
	bool is_cut_off;
	void (*close)(struct input *input);
};

/* What was made of an input. */
struct written {
	u64 events;
	u64 lost;
	bool gap;
	u64 bytes;
};

int input_advance(struct input *input, u64 bytes);
int input_damage(struct input *input, const char *format, ...) __printf(2, 3);

#endif /* RINGTAP_MODEL_INPUT_H */
