/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef RINGTAP_TRACE_INPUT_H
#define RINGTAP_TRACE_INPUT_H

#include "trace/packet.h"
#include "trace/trace.h"

/**
 * struct input - a stored trace, open for reading once
 * @trace: its description
 * @streams: its packets
 * @size: bytes of packet data in the files, to measure progress by
 * @done: how many of them have been read
 * @close: frees it all
 */
struct input {
	struct trace trace;
	VEC(struct packet_source *) streams;
	u64 size;
	u64 done;
	void (*close)(struct input *input);
};

#endif /* RINGTAP_TRACE_INPUT_H */
