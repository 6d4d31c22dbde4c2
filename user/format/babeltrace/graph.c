// SPDX-License-Identifier: GPL-2.0-only
/*
 * The graph has a source.ctf.fs component for each trace, and a sink of our own
 * with a port for each stream. The sink merges the streams itself, because the
 * library's muxer visits every stream for each message, and orders by the wall
 * clock, which each trace of a session estimates differently.
 */
#include <stdio.h>

#include "format/babeltrace/child.h"
#include "format/babeltrace/graph.h"
#include "model/trace.h"
#include "util/map.h"

/**
 * struct port - one stream
 * @stream: what the handler sees
 * @output: the source's port
 * @iterator: returns the stream's messages
 * @messages: those that were returned and are not handled yet
 * @count: the number of @messages
 * @clock: has the frequency of the stream's clock, or 0 if there is no clock
 */
struct port {
	struct graph_stream stream;
	const bt_port_output *output;
	bt_message_iterator *iterator;
	bt_message_array_const messages;
	uint64_t count;
	struct trace_clock clock;
};

struct graph {
	bt_graph *graph;
	const bt_component_class_source *source;
	struct graph_handler *handler;
	VEC(struct port) ports;
	/* The ports that have a message, as a heap with the earliest first. */
	VEC(struct port *) heap;
	int result;
};

/* Gives the first cause of the library's error, without its NAME=VALUE details. */
static int refuse(void)
{
	const bt_error *error = bt_current_thread_take_error();
	const char *text = "unknown error", *end;

	if (error && bt_error_get_cause_count(error))
		text = bt_error_cause_get_message(
			bt_error_borrow_cause_by_index(error, 0));
	end = strchr(text, '=');
	end = end ? memrchr(text, ':', end - text) : NULL;
	return child_refuse("libbabeltrace2 says: %.*s",
			    (int)(end ? (size_t)(end - text) : strlen(text)),
			    text);
}

static const bt_clock_snapshot *packet_time(const bt_message *message,
					    bool is_end)
{
	const bt_packet *packet =
		is_end ? bt_message_packet_end_borrow_packet_const(message) :
			 bt_message_packet_beginning_borrow_packet_const(
				 message);
	const bt_stream_class *class = bt_stream_borrow_class_const(
		bt_packet_borrow_stream_const(packet));

	if (is_end)
		return bt_stream_class_packets_have_end_default_clock_snapshot(
			       class) ?
			       bt_message_packet_end_borrow_default_clock_snapshot_const(
				       message) :
			       NULL;
	return bt_stream_class_packets_have_beginning_default_clock_snapshot(
		       class) ?
		       bt_message_packet_beginning_borrow_default_clock_snapshot_const(
			       message) :
		       NULL;
}

static int read_cpu(struct port *port, const bt_message *message)
{
	const bt_field *context = bt_packet_borrow_context_field_const(
		bt_message_packet_beginning_borrow_packet_const(message));
	const bt_field *field =
		context ? bt_field_structure_borrow_member_field_by_name_const(
				  context, "cpu_id") :
			  NULL;
	u64 cpu;

	if (!field || !class_bits(bt_field_borrow_class_const(field)))
		return 0;
	cpu = read_number(field, bt_field_get_class_type(field));
	if (cpu >= MAX_CPUS)
		return child_refuse(
			"a packet is of CPU %llu, and the limit is %u CPUs",
			cpu, MAX_CPUS);
	port->stream.cpu = cpu;
	return 0;
}

static void read_frequency(struct port *port, const bt_message *message)
{
	const bt_clock_class *clock =
		bt_stream_class_borrow_default_clock_class_const(
			bt_stream_borrow_class_const(
				bt_message_stream_beginning_borrow_stream_const(
					message)));

	port->clock.frequency = clock ? bt_clock_class_get_frequency(clock) : 0;
}

/* Takes the time and the CPU from the port's next message. */
static int look_ahead(const struct graph *graph, struct port *port)
{
	const bt_message *message = *port->messages;
	bt_message_type type = bt_message_get_type(message);
	const bt_clock_snapshot *snapshot = NULL;
	u64 time;

	if (type == BT_MESSAGE_TYPE_EVENT && port->clock.frequency)
		snapshot = bt_message_event_borrow_default_clock_snapshot_const(
			message);
	else if (type == BT_MESSAGE_TYPE_STREAM_BEGINNING)
		read_frequency(port, message);
	else if (type == BT_MESSAGE_TYPE_PACKET_BEGINNING ||
		 type == BT_MESSAGE_TYPE_PACKET_END)
		snapshot = packet_time(message,
				       type == BT_MESSAGE_TYPE_PACKET_END);
	if (type == BT_MESSAGE_TYPE_PACKET_BEGINNING && read_cpu(port, message))
		return -1;
	if (!snapshot)
		return 0;

	time = trace_clock_to_ns(&port->clock,
				 bt_clock_snapshot_get_value(snapshot));
	if (time < port->stream.time && !graph->handler->lets_time_go_back)
		return child_refuse("the time goes back");
	port->stream.time = time;
	return 0;
}

/* Returns 1 if the port has another message, 0 at its end, or -1. */
static int fill(const struct graph *graph, struct port *port)
{
	if (!port->count) {
		bt_message_iterator_next_status status =
			bt_message_iterator_next(port->iterator,
						 &port->messages, &port->count);

		if (status == BT_MESSAGE_ITERATOR_NEXT_STATUS_END ||
		    (status && port->stream.is_cut)) {
			bt_current_thread_clear_error();
			return 0;
		}
		if (status != BT_MESSAGE_ITERATOR_NEXT_STATUS_OK)
			return refuse();
	}
	return look_ahead(graph, port) ?: 1;
}

static bool is_before(const struct port *a, const struct port *b)
{
	return a->stream.time < b->stream.time ||
	       (a->stream.time == b->stream.time && a < b);
}

/* Moves the first port of the heap down to its place. */
static void sift_down(struct graph *graph)
{
	struct port **heap = graph->heap.items, *moved = heap[0];
	size_t at = 0, child;

	while ((child = 2 * at + 1) < graph->heap.count) {
		child += child + 1 < graph->heap.count &&
			 is_before(heap[child + 1], heap[child]);
		if (!is_before(heap[child], moved))
			break;
		heap[at] = heap[child];
		at = child;
	}
	heap[at] = moved;
}

/* Each stream starts with a message that has no time, so the heap starts in order. */
static int merge(struct graph *graph)
{
	struct port *port;
	int ret;

	vec_for_each(port, &graph->ports) {
		ret = fill(graph, port);
		if (ret < 0)
			return -1;
		if (ret)
			vec_push(&graph->heap, port);
	}
	while (graph->heap.count) {
		port = graph->heap.items[0];
		if (graph->handler->take(graph->handler, &port->stream,
					 *port->messages))
			return -1;
		bt_message_put_ref(*port->messages++);
		port->count--;
		ret = fill(graph, port);
		if (ret < 0)
			return -1;
		if (!ret)
			graph->heap.items[0] =
				graph->heap.items[--graph->heap.count];
		sift_down(graph);
	}
	return 0;
}

static int open_streams(struct graph *graph, bt_self_component_sink *sink)
{
	size_t i;

	for (i = 0; i < graph->ports.count; i++)
		if (bt_message_iterator_create_from_sink_component(
			    sink,
			    bt_self_component_sink_borrow_input_port_by_index(
				    sink, i),
			    &graph->ports.items[i].iterator))
			return refuse();
	return 0;
}

static bt_component_class_sink_consume_method_status consume(
	bt_self_component_sink *sink)
{
	struct graph *graph = bt_self_component_get_data(
		bt_self_component_sink_as_self_component(sink));

	graph->result = open_streams(graph, sink) ?: merge(graph);
	return BT_COMPONENT_CLASS_SINK_CONSUME_METHOD_STATUS_END;
}

static bt_component_class_initialize_method_status add_ports(
	bt_self_component_sink *sink,
	bt_self_component_sink_configuration *configuration,
	const bt_value *parameters, void *data)
{
	const struct graph *graph = data;
	size_t i;

	bt_self_component_set_data(
		bt_self_component_sink_as_self_component(sink), data);
	for (i = 0; i < graph->ports.count; i++) {
		char *name __autofree = xasprintf("%zu", i);

		if (bt_self_component_sink_add_input_port(sink, name, NULL,
							  NULL))
			return BT_COMPONENT_CLASS_INITIALIZE_METHOD_STATUS_ERROR;
	}
	return BT_COMPONENT_CLASS_INITIALIZE_METHOD_STATUS_OK;
}

static int add_sink(struct graph *graph)
{
	bt_component_class_sink *class = check_allocation(
		bt_component_class_sink_create("ringtap", consume));
	const bt_component_sink *sink;
	size_t i;

	bt_component_class_sink_set_initialize_method(class, add_ports);
	if (bt_graph_add_sink_component_with_initialize_method_data(
		    graph->graph, class, "ringtap", NULL, graph,
		    BT_LOGGING_LEVEL_NONE, &sink))
		return refuse();
	for (i = 0; i < graph->ports.count; i++)
		if (bt_graph_connect_ports(
			    graph->graph, graph->ports.items[i].output,
			    bt_component_sink_borrow_input_port_by_index_const(
				    sink, i),
			    NULL))
			return refuse();
	return 0;
}

/*
 * The chunks of a rotation are one trace, and the library gives them one group.
 * A folder without a group gets its own path. The caller frees the result.
 */
static char *find_group(const struct graph *graph, const char *folder)
{
	bt_value *parameters = check_allocation(bt_value_map_create());
	const bt_value *answer = NULL, *group = NULL;
	bt_query_executor *query;

	bt_value_map_insert_string_entry(parameters, "type", "directory");
	bt_value_map_insert_string_entry(parameters, "input", folder);
	query = check_allocation(bt_query_executor_create(
		bt_component_class_source_as_component_class_const(
			graph->source),
		"babeltrace.support-info", parameters));
	if (!bt_query_executor_query(query, &answer) && bt_value_is_map(answer))
		group = bt_value_map_borrow_entry_value_const(answer, "group");
	bt_current_thread_clear_error();
	return xstrdup(group && bt_value_is_string(group) ?
			       bt_value_string_get(group) :
			       folder);
}

/* Adds a source for one trace, which @folders has the chunks of. */
static int add_source(struct graph *graph, const struct strings *folders,
		      bool is_cut)
{
	bt_value *parameters = check_allocation(bt_value_map_create());
	const bt_component_source *source;
	struct port port = { .stream.is_cut = is_cut };
	bt_value *inputs;
	char **folder;
	u64 i;

	bt_value_map_insert_empty_array_entry(parameters, "inputs", &inputs);
	vec_for_each(folder, folders)
		bt_value_array_append_string_element(inputs, *folder);
	if (bt_graph_add_source_component(graph->graph, graph->source,
					  *folders->items, parameters,
					  BT_LOGGING_LEVEL_NONE, &source))
		return refuse();
	for (i = 0; i < bt_component_source_get_output_port_count(source);
	     i++) {
		port.output =
			bt_component_source_borrow_output_port_by_index_const(
				source, i);
		vec_push(&graph->ports, port);
	}
	return 0;
}

static int add_sources(struct graph *graph, const struct trace_folders *folders)
{
	struct map groups = {};
	struct strings *chunks;
	char **folder;

	vec_for_each(folder, &folders->whole) {
		char *group __autofree = folders->whole.count > 1 ?
						 find_group(graph, *folder) :
						 xstrdup(*folder);

		chunks = map_find(&groups, group, strlen(group));
		if (!chunks) {
			chunks = xzalloc(sizeof(*chunks));
			map_add(&groups, group, strlen(group), chunks);
		}
		strings_add(chunks, *folder);
	}
	while ((chunks = map_remove_oldest(&groups)))
		if (add_source(graph, chunks, false))
			return -1;
	vec_for_each(folder, &folders->cut)
		if (add_source(graph, &(struct strings){ folder, 1 }, true))
			return -1;
	return 0;
}

/*
 * Passes every message of the traces in @folders to @handler. Call this only in
 * a child (see child.h), whose exit frees the library's objects.
 */
int graph_read(const struct trace_folders *folders,
	       struct graph_handler *handler)
{
	static struct graph graph;
	const bt_plugin *plugin;

	graph.handler = handler;
	if (!bt_plugin_find("ctf", BT_TRUE, BT_FALSE, BT_TRUE, BT_TRUE,
			    BT_FALSE, &plugin))
		graph.source =
			bt_plugin_borrow_source_component_class_by_name_const(
				plugin, "fs");
	if (!graph.source)
		return child_fail(
			"libbabeltrace2 cannot find its plugin \"ctf\", which reads other tracers' traces");

	/* CTF 2 needs the newest version of the protocol between components. */
	graph.graph =
		check_allocation(bt_graph_create(bt_get_maximal_mip_version()));
	child_limit_time(folders->limit_ns);
	if (add_sources(&graph, folders) || add_sink(&graph))
		return -1;
	child_limit_time(0);
	return bt_graph_run(graph.graph) ? refuse() : graph.result;
}
