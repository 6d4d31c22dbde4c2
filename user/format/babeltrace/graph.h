/* SPDX-License-Identifier: GPL-2.0-only */
/* Gets the messages of CTF traces from libbabeltrace2, in time order. */
#ifndef RINGTAP_FORMAT_BABELTRACE_GRAPH_H
#define RINGTAP_FORMAT_BABELTRACE_GRAPH_H

#include "format/babeltrace/library.h"

/**
 * struct graph_stream - where one stream of a trace is
 * @cpu: the CPU of its latest packet, or 0 if its packets name none
 * @time: the time of its latest message, in nanoseconds since the clock was 0
 * @data: for the handler's use; NULL at first
 */
struct graph_stream {
	u32 cpu;
	u64 time;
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

int graph_read(const struct strings *folders, struct graph_handler *handler);

#endif /* RINGTAP_FORMAT_BABELTRACE_GRAPH_H */
