/* SPDX-License-Identifier: GPL-2.0-only */
/* Gets the messages of CTF traces from libbabeltrace2, in time order. */
#ifndef RINGTAP_FORMAT_BABELTRACE_GRAPH_H
#define RINGTAP_FORMAT_BABELTRACE_GRAPH_H

#include "format/babeltrace/source.h"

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
 * @link_folder: if @whole has several folders, an empty one for the reader's use
 */
struct trace_folders {
	struct strings whole;
	struct strings cut;
	u64 limit_ns;
	const char *link_folder;
};

/**
 * struct graph_handler - receives the messages
 * @take: Returns 0, or -1 after child_refuse() or child_fail().
 * @end: If not NULL, it is called after a stream's last message. The library's
 *       objects for a trace may be freed once all its streams have ended.
 * @lets_time_go_back: do not refuse a stream whose timestamps decrease
 */
struct graph_handler {
	int (*take)(struct graph_handler *handler, struct graph_stream *stream,
		    const bt_message *message);
	void (*end)(struct graph_handler *handler, struct graph_stream *stream);
	bool lets_time_go_back;
};

int graph_read(const struct trace_folders *folders,
	       struct graph_handler *handler);

#endif /* RINGTAP_FORMAT_BABELTRACE_GRAPH_H */
