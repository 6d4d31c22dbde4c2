// SPDX-License-Identifier: GPL-2.0-only
/*
 * This file merges the streams itself, because the library's muxer visits every
 * stream for each message, and orders by the wall clock, which each trace of a
 * session estimates differently. A trace takes megabytes, so it is open only from
 * its first packet to its last.
 */
#include "format/babeltrace/child.h"
#include "format/babeltrace/chunks.h"
#include "format/babeltrace/graph.h"
#include "util/map.h"
#include "util/sort.h"

struct graph {
	const bt_component_class_source *class;
	const struct trace_folders *folders;
	struct graph_handler *handler;
	/* The traces, in the order in which they are opened. */
	VEC(struct source) sources;
	size_t nr_opened;
	/* The ports that have a message, as a heap with the earliest first. */
	VEC(struct port *) heap;
};

static bool is_before(const struct port *a, const struct port *b)
{
	if (a->stream.time != b->stream.time)
		return a->stream.time < b->stream.time;
	return a->source == b->source ? a < b :
					a->source->number < b->source->number;
}

static int by_next_message(const void *left, const void *right)
{
	struct port *const *a = left, *const *b = right;

	return is_before(*b, *a) - is_before(*a, *b);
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

static void end_port(struct graph *graph, struct port *port)
{
	struct source *source = port->source;

	if (graph->handler->end)
		graph->handler->end(graph->handler, &port->stream);
	if (++source->nr_ended == source->ports.count &&
	    graph->nr_opened < graph->sources.count)
		source_close(source);
}

static bool next_source_is_due(const struct graph *graph)
{
	return graph->nr_opened < graph->sources.count &&
	       (!graph->heap.count ||
		graph->sources.items[graph->nr_opened].begin <=
			graph->heap.items[0]->stream.time);
}

static int open_next_source(struct graph *graph)
{
	struct source *source = &graph->sources.items[graph->nr_opened++];
	struct port *port;

	if (source_open(source, graph->class, graph->folders->limit_ns))
		return -1;
	vec_for_each(port, &source->ports) {
		int ret = port_fill(port);

		if (ret < 0)
			return -1;
		if (ret)
			vec_push(&graph->heap, port);
		else
			source->nr_ended++;
	}
	/* A sorted array is a heap. */
	vec_sort(&graph->heap, by_next_message);
	return 0;
}

static int pass_message(struct graph *graph)
{
	struct port *port = graph->heap.items[0];
	int ret;

	if (graph->handler->take(graph->handler, &port->stream,
				 *port->messages))
		return -1;
	port_drop(port);
	ret = port_fill(port);
	if (ret < 0)
		return -1;
	if (!ret)
		graph->heap.items[0] = graph->heap.items[--graph->heap.count];
	sift_down(graph);
	if (!ret)
		end_port(graph, port);
	return 0;
}

static int merge(struct graph *graph)
{
	int err = 0;

	while (!err && (graph->heap.count || next_source_is_due(graph)))
		err = next_source_is_due(graph) ? open_next_source(graph) :
						  pass_message(graph);
	return err;
}

/* Goes to the port's first packet or event. Returns what port_fill() does. */
static int skip_to_data(struct port *port)
{
	int ret;

	while ((ret = port_fill(port)) > 0) {
		bt_message_type type = bt_message_get_type(*port->messages);

		if (type == BT_MESSAGE_TYPE_PACKET_BEGINNING ||
		    type == BT_MESSAGE_TYPE_EVENT)
			break;
		port_drop(port);
	}
	return ret;
}

static int find_begin(const struct graph *graph, struct source *source)
{
	struct port *port;

	if (source_open(source, graph->class, graph->folders->limit_ns))
		return -1;
	source->begin = UINT64_MAX;
	vec_for_each(port, &source->ports) {
		int ret = skip_to_data(port);

		if (ret < 0)
			return -1;
		if (ret)
			source->begin = min_u64(source->begin,
						port->stream.time);
	}
	source_close(source);
	return 0;
}

static int by_begin(const void *left, const void *right)
{
	const struct source *a = left, *b = right;

	return compare_u64(a->begin, b->begin) ?:
		       compare_u64(a->number, b->number);
}

/* The first trace stays first, because it describes the machine. */
static int sort_sources(struct graph *graph)
{
	struct source *source;

	vec_for_each(source, &graph->sources)
		if (source->number && find_begin(graph, source))
			return -1;
	vec_sort(&graph->sources, by_begin);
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
	char *name;

	bt_value_map_insert_string_entry(parameters, "type", "directory");
	bt_value_map_insert_string_entry(parameters, "input", folder);
	query = check_allocation(bt_query_executor_create(
		bt_component_class_source_as_component_class_const(
			graph->class),
		"babeltrace.support-info", parameters));
	if (!bt_query_executor_query(query, &answer) && bt_value_is_map(answer))
		group = bt_value_map_borrow_entry_value_const(answer, "group");
	bt_current_thread_clear_error();
	name = xstrdup(group && bt_value_is_string(group) ?
			       bt_value_string_get(group) :
			       folder);
	bt_value_put_ref(answer);
	bt_query_executor_put_ref(query);
	bt_value_put_ref(parameters);
	return name;
}

static void add_source(struct graph *graph, char *folder, bool is_cut)
{
	const struct source source = { folder, is_cut,
				       graph->handler->lets_time_go_back,
				       graph->sources.count };

	vec_push(&graph->sources, source);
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
	while ((chunks = map_remove_oldest(&groups))) {
		char *joined = chunks->count > 1 ?
				       chunks_join(chunks,
						   folders->link_folder) :
				       *chunks->items;

		if (!joined)
			return -1;
		add_source(graph, joined, false);
	}
	vec_for_each(folder, &folders->cut)
		add_source(graph, *folder, true);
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

	graph.folders = folders;
	graph.handler = handler;
	if (!bt_plugin_find("ctf", BT_TRUE, BT_FALSE, BT_TRUE, BT_TRUE,
			    BT_FALSE, &plugin))
		graph.class =
			bt_plugin_borrow_source_component_class_by_name_const(
				plugin, "fs");
	if (!graph.class)
		return child_fail(
			"libbabeltrace2 cannot find its plugin \"ctf\", which reads other tracers' traces");

	child_limit_time(folders->limit_ns);
	if (add_sources(&graph, folders))
		return -1;
	return sort_sources(&graph) ?: merge(&graph);
}
