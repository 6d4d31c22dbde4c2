// SPDX-License-Identifier: GPL-2.0-only
#include "model/graph_call.h"

void graph_keys_init(struct graph_keys *keys, struct event_reader *reader)
{
	const char *exit = "ftrace:funcgraph_exit";

	*keys = (struct graph_keys){
		.entry_function = event_reader_key(
			reader, "ftrace:funcgraph_entry", "func"),
		/*
		 * With funcgraph-retaddr, the kernel writes this event instead.
		 */
		.retaddr_entry_function = event_reader_key(
			reader, "ftrace:fgraph_retaddr_entry", "func"),
		.exit_function = event_reader_key(reader, exit, "func"),
		.depth = event_reader_key(reader, "ftrace:", "depth"),
		.call_time = event_reader_key(reader, exit, "calltime"),
		.return_time = event_reader_key(reader, exit, "rettime"),
	};
}

/* Fills in @call. Returns false if @event is not from function_graph. */
bool graph_read_call(const struct graph_keys *keys, const struct event *event,
		     struct graph_call *call)
{
	bool is_exit = event_has(event, keys->exit_function);
	struct field_key function = is_exit ? keys->exit_function :
					      keys->entry_function;

	if (!event_has(event, function))
		function = keys->retaddr_entry_function;
	if (!event_has(event, function))
		return false;
	*call = (struct graph_call){
		.is_exit = is_exit,
		.instance = event->instance,
		.tid = event_tid(event),
		.function = event_address(event, function),
		.depth = event_number(event, keys->depth),
		.duration = event_number(event, keys->return_time) -
			    event_number(event, keys->call_time),
	};
	return true;
}
