/* SPDX-License-Identifier: GPL-2.0-only */
/* One trace, as libbabeltrace2 reads it. A failure calls child_refuse(). */
#ifndef RINGTAP_FORMAT_BABELTRACE_SOURCE_H
#define RINGTAP_FORMAT_BABELTRACE_SOURCE_H

#include "format/babeltrace/library.h"
#include "model/trace.h"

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
 * struct port - one stream
 * @stream: what the handler sees
 * @source: its trace
 * @iterator: returns the stream's messages
 * @messages: those that were returned and are not handled yet
 * @count: the number of @messages
 * @clock: has the frequency of the stream's clock, or 0 if there is no clock
 */
struct port {
	struct graph_stream stream;
	struct source *source;
	bt_message_iterator *iterator;
	bt_message_array_const messages;
	uint64_t count;
	struct trace_clock clock;
};

/**
 * struct source - one trace
 * @folder: has its files
 * @is_cut: see &trace_folders.cut
 * @lets_time_go_back: see &struct graph_handler
 * @number: orders the traces' messages that have the same time
 * @begin: none of its packets is earlier than this
 * @graph: the library's graph, while the trace is open
 * @ports: its streams, while it is open
 * @nr_ended: the number of @ports that have ended
 */
struct source {
	char *folder;
	bool is_cut;
	bool lets_time_go_back;
	size_t number;
	u64 begin;
	bt_graph *graph;
	VEC(struct port) ports;
	size_t nr_ended;
};

int source_open(struct source *source, const bt_component_class_source *class,
		u64 limit_ns);
void source_close(struct source *source);
int port_fill(struct port *port);

/* Frees the port's next message. Call port_fill() before using another. */
static inline void port_drop(struct port *port)
{
	bt_message_put_ref(*port->messages++);
	port->count--;
}

#endif /* RINGTAP_FORMAT_BABELTRACE_SOURCE_H */
