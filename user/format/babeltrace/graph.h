/* SPDX-License-Identifier: GPL-2.0-only */
/* Gets the messages of CTF traces from libbabeltrace2, in time order. */
#ifndef RINGTAP_FORMAT_BABELTRACE_GRAPH_H
#define RINGTAP_FORMAT_BABELTRACE_GRAPH_H

#include "format/babeltrace/library.h"

/* A generous part of &trace_folders.limit_ns for each byte of packets. */
#define INDEX_NS_PER_BYTE 20

/**
 * struct trace_folders - what to read
 * @whole: folders of traces
 * @cut: Folders that each have one packet, which may be cut short. Its stream
 *       ends at the first error.
 * @limit_ns: The CPU time that the library gets to open them, or 0 for no limit.
 *            Version 2.1 never finishes if a packet's size is 0, as it is in a
 *            file that ends with zeros.
 */
struct trace_folders {
	struct strings whole;
	struct strings cut;
	u64 limit_ns;
};

/**
 * struct graph_stream - where one stream of a trace is
 * @cpu: the CPU of its latest packet, or 0 if its packets name none
 * @time: the time of its latest message, in nanoseconds since the clock was 0
 * @is_cut: it is one of &trace_folders.cut
 * @data: for the handler's use; NULL at first
 */
struct graph_stream {
	u32 cpu;
	u64 time;
	bool is_cut;
	void *data;
};

/**
 * struct graph_handler - receives the messages
 * @take: Returns 0, or -1 after child_refuse() or child_fail().
 * @lets_time_go_back: do not refuse a stream whose timestamps decrease
 */
struct graph_handler {
	int (*take)(struct graph_handler *handler, struct graph_stream *stream,
		    const bt_message *message);
	bool lets_time_go_back;
};

int graph_read(const struct trace_folders *folders,
	       struct graph_handler *handler);

#endif /* RINGTAP_FORMAT_BABELTRACE_GRAPH_H */
