// SPDX-License-Identifier: GPL-2.0-only
/*
 * Each trace has a graph of its own, so that it can be freed on its own. The graph
 * has a source.ctf.fs component, and a sink of ours with a port for each stream.
 */
#include "format/babeltrace/child.h"
#include "format/babeltrace/source.h"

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
static int look_ahead(struct port *port)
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
	if (time < port->stream.time && !port->source->lets_time_go_back)
		return child_refuse("the time goes back");
	port->stream.time = time;
	return 0;
}

/* Returns 1 if the port has another message, 0 at its end, or -1. */
int port_fill(struct port *port)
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
	return look_ahead(port) ?: 1;
}

/* The graph runs only this once. After that, port_fill() takes the messages. */
static bt_component_class_sink_consume_method_status open_streams(
	bt_self_component_sink *sink)
{
	struct source *source = bt_self_component_get_data(
		bt_self_component_sink_as_self_component(sink));
	size_t i;

	for (i = 0; i < source->ports.count; i++)
		if (bt_message_iterator_create_from_sink_component(
			    sink,
			    bt_self_component_sink_borrow_input_port_by_index(
				    sink, i),
			    &source->ports.items[i].iterator))
			return BT_COMPONENT_CLASS_SINK_CONSUME_METHOD_STATUS_ERROR;
	return BT_COMPONENT_CLASS_SINK_CONSUME_METHOD_STATUS_OK;
}

static bt_component_class_initialize_method_status add_ports(
	bt_self_component_sink *sink,
	bt_self_component_sink_configuration *configuration,
	const bt_value *parameters, void *data)
{
	const struct source *source = data;
	size_t i;

	bt_self_component_set_data(
		bt_self_component_sink_as_self_component(sink), data);
	for (i = 0; i < source->ports.count; i++) {
		char *name __autofree = xasprintf("%zu", i);

		if (bt_self_component_sink_add_input_port(sink, name, NULL,
							  NULL))
			return BT_COMPONENT_CLASS_INITIALIZE_METHOD_STATUS_ERROR;
	}
	return BT_COMPONENT_CLASS_INITIALIZE_METHOD_STATUS_OK;
}

static int add_sink(struct source *source, const bt_component_source *reader)
{
	bt_component_class_sink *class = check_allocation(
		bt_component_class_sink_create("ringtap", open_streams));
	const bt_component_sink *sink;
	size_t i;

	bt_component_class_sink_set_initialize_method(class, add_ports);
	if (bt_graph_add_sink_component_with_initialize_method_data(
		    source->graph, class, "ringtap", NULL, source,
		    BT_LOGGING_LEVEL_NONE, &sink))
		return refuse();
	bt_component_class_sink_put_ref(class);
	for (i = 0; i < source->ports.count; i++)
		if (bt_graph_connect_ports(
			    source->graph,
			    bt_component_source_borrow_output_port_by_index_const(
				    reader, i),
			    bt_component_sink_borrow_input_port_by_index_const(
				    sink, i),
			    NULL))
			return refuse();
	return 0;
}

/* @class is source.ctf.fs. For @limit_ns, see &struct trace_folders. */
int source_open(struct source *source, const bt_component_class_source *class,
		u64 limit_ns)
{
	const struct port port = { { .is_cut = source->is_cut }, source };
	bt_value *parameters = check_allocation(bt_value_map_create());
	const bt_component_source *reader;
	bt_value *inputs;

	/* CTF 2 needs the newest version of the protocol between components. */
	source->graph =
		check_allocation(bt_graph_create(bt_get_maximal_mip_version()));
	bt_value_map_insert_empty_array_entry(parameters, "inputs", &inputs);
	bt_value_array_append_string_element(inputs, source->folder);
	child_limit_time(limit_ns);
	if (bt_graph_add_source_component(source->graph, class, source->folder,
					  parameters, BT_LOGGING_LEVEL_NONE,
					  &reader))
		return refuse();
	child_limit_time(0);
	bt_value_put_ref(parameters);

	while (source->ports.count <
	       bt_component_source_get_output_port_count(reader))
		vec_push(&source->ports, port);
	if (add_sink(source, reader))
		return -1;
	return bt_graph_run_once(source->graph) ? refuse() : 0;
}

void source_close(struct source *source)
{
	struct port *port;

	vec_for_each(port, &source->ports) {
		while (port->count)
			port_drop(port);
		bt_message_iterator_put_ref(port->iterator);
	}
	free(source->ports.items);
	memset(&source->ports, 0, sizeof(source->ports));
	BT_GRAPH_PUT_REF_AND_RESET(source->graph);
}
