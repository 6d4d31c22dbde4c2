/* SPDX-License-Identifier: GPL-2.0-only */
/* Reads the events of the function_graph tracer. */
#ifndef RINGTAP_MODEL_GRAPH_CALL_H
#define RINGTAP_MODEL_GRAPH_CALL_H

#include "model/event_reader.h"

struct graph_keys {
	struct field_key entry_function;
	struct field_key retaddr_entry_function;
	struct field_key exit_function;
	struct field_key depth;
	struct field_key call_time;
	struct field_key return_time;
};

/**
 * struct graph_call - the entry to a function, or the exit from it
 * @is_exit: true for an exit, false for an entry
 * @instance: the ftrace instance that recorded it
 * @tid: the thread that made the call
 * @function: the address of the function
 * @depth: the number of calls that enclose this one
 * @duration: for an exit, the time in the function, in nanoseconds
 */
struct graph_call {
	bool is_exit;
	u32 instance;
	s32 tid;
	u64 function;
	u64 depth;
	u64 duration;
};

void graph_keys_init(struct graph_keys *keys, struct event_reader *reader);
bool graph_read_call(const struct graph_keys *keys, const struct event *event,
		     struct graph_call *call);

#endif /* RINGTAP_MODEL_GRAPH_CALL_H */
