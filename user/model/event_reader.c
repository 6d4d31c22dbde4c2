// SPDX-License-Identifier: GPL-2.0-only
#include "model/event_reader.h"
#include "model/moves.h"
#include "model/record_batch.h"
#include "model/task_names.h"
#include "util/log.h"

/**
 * struct trace_lookup - the tables that all events of one trace and machine share
 * @trace: the trace
 * @machine: see &event.machine
 * @fields: the cache of field lookups for its classes
 * @task_names: the thread names that are stored in the trace
 */
struct trace_lookup {
	const struct trace *trace;
	const struct trace *machine;
	struct field_cache fields;
	struct task_names task_names;
};

/**
 * struct event_stream - the reader's position in one stream
 * @event: the next item, if @has_item is set
 * @has_item: false if the stream has no event for now
 * @sort_key: the time of @event, in the units that streams are compared in
 * @index: the position in &event_reader.streams, which breaks a tie
 * @source: yields the packets; NULL after event_reader_set_packet()
 * @packet_start: the first event of the current packet
 * @rest: the part of the current packet that follows @event
 * @lost_so_far: the stream's running total of lost events
 * @loss: what was lost before @event, and has not been returned yet
 * @previous_time: the event_time() of the last event in an earlier packet
 * @batch: with &event_reader.is_selected, the events that follow @event; it
 *         replaces @rest, @lost_so_far and @loss
 * @next_record: the first record of @batch that has not been taken
 * @records_end: the end of those records
 */
struct event_stream {
	struct event event;
	bool has_item;
	u64 sort_key;
	size_t index;
	struct packet_source *source;
	const u8 *packet_start;
	struct packet rest;
	u64 lost_so_far;
	struct loss loss;
	u64 previous_time;
	struct record_batch *batch;
	const struct batch_record *next_record;
	const struct batch_record *records_end;
};

static const struct class_fields fields_of_loss;

/*
 * Reads up to the next packet that has events. Returns 1 if there is such a
 * packet, 0 if there is none, or -1 on failure.
 */
static int read_packet(struct event_stream *stream)
{
	struct packet *rest = &stream->rest;

	if (stream->event.class)
		stream->previous_time = event_time(&stream->event);
	stream->event.class = NULL;
	while (stream->source && !rest->size) {
		int ret = stream->source->next(stream->source, rest);

		if (ret <= 0) {
			rest->size = 0;
			return ret;
		}
		loss_add_packet(&stream->loss, rest, &stream->lost_so_far);
	}
	stream->packet_start = rest->events;
	return !!rest->size;
}

static __always_inline void set_class_id(struct event *event, u32 id)
{
	event->class_id = id;
	event->fields = &event->field_cache->by_id[id];
}

/* Returns 1 for an event, 0 if there is none, or -1 on failure. */
static __always_inline int read_event(struct event_stream *stream)
{
	struct event *event = &stream->event;
	struct packet *rest = &stream->rest;

	if (unlikely(!rest->size)) {
		int ret = read_packet(stream);

		if (ret <= 0)
			return ret;
	}
	event->encoded = rest->events;
	event->class = packet_take_event(rest, &event->trace->schema,
					 &event->record);
	if (unlikely(!event->class)) {
		if (stream->source)
			packet_log_damage(stream->source, rest);
		return -1;
	}
	event->encoded_end = rest->events;
	set_class_id(event, event->class->plan->id);
	event->ticks = stream->sort_key = rest->begin;
	return 1;
}

static void take_batch_loss(struct event_stream *stream)
{
	const struct record_batch *batch = stream->batch;
	struct event *event = &stream->event;

	event->class = NULL;
	event->fields = &fields_of_loss;
	event->ticks = batch->previous_end;
	event->previous_time = event->ticks ? event_time(event) : 0;
	event->loss = batch->loss;
	event->ticks = batch->loss_end;
	stream->sort_key = batch->previous_end;
}

static __always_inline void take_record(struct event_stream *stream)
{
	const struct batch_record *record = stream->next_record++;
	struct event *event = &stream->event;

	event->class = record->class;
	event->ticks = stream->sort_key = record->ticks;
	event->record.data = (char *)record->data;
	event->record.size = record->size;
	set_class_id(event, record->class_id);
}

/* Like read_event(), with &event_reader.is_selected. The item may be a loss. */
static int read_selected(struct event_stream *stream)
{
	struct record_batch *batch = stream->batch;

	while (stream->next_record == stream->records_end) {
		int ret = record_batch_fill(batch, stream->source,
					    &stream->event.trace->schema);

		stream->next_record = batch->records;
		stream->records_end = batch->records + batch->count;
		if (ret <= 0)
			return ret;
		if (is_loss(batch->loss)) {
			take_batch_loss(stream);
			return 1;
		}
	}
	take_record(stream);
	return 1;
}

static __always_inline int read_item(const struct event_reader *reader,
				     struct event_stream *stream)
{
	const struct event *event = &stream->event;
	int ret = stream->batch ? read_selected(stream) : read_event(stream);

	stream->has_item = ret > 0;
	/*
	 * Ticks are exact, but the clocks of two traces may differ in
	 * frequency.
	 */
	if (unlikely(reader->traces.count > 1) && stream->has_item)
		stream->sort_key = trace_shown_time(
			trace_clock_of(event->trace, event->instance),
			stream->sort_key);
	return ret < 0 ? -1 : 0;
}

static __always_inline bool is_earlier(const struct event_stream *a,
				       const struct event_stream *b)
{
	if (likely(a->sort_key != b->sort_key))
		return a->sort_key < b->sort_key;
	if (a->event.instance != b->event.instance)
		return a->event.instance < b->event.instance;
	if (a->event.cpu != b->event.cpu)
		return a->event.cpu < b->event.cpu;
	return a->index < b->index;
}

static __always_inline void sift_down(struct event_reader *reader, size_t at)
{
	struct event_stream **heap = reader->heap, *moving = heap[at];
	size_t child;

	for (; (child = 2 * at + 1) < reader->heap_size; at = child) {
		if (child + 1 < reader->heap_size &&
		    is_earlier(heap[child + 1], heap[child]))
			child++;
		if (is_earlier(moving, heap[child]))
			break;
		heap[at] = heap[child];
	}
	heap[at] = moving;
}

/* Reads an event for each stream that has none, and rebuilds the heap. */
static int fill_heap(struct event_reader *reader)
{
	struct event_stream **stream;
	size_t i;

	reader->heap_size = 0;
	vec_for_each(stream, &reader->streams) {
		if (!(*stream)->has_item && read_item(reader, *stream))
			return -1;
		if ((*stream)->has_item)
			reader->heap[reader->heap_size++] = *stream;
	}
	for (i = reader->heap_size / 2; i--;)
		sift_down(reader, i);
	reader->is_filled = true;
	return 0;
}

/* Replaces the earliest event with the next event of the same stream. */
static __always_inline int advance(struct event_reader *reader)
{
	struct event_stream *stream = reader->heap[0];

	reader->is_consumed = false;
	if (read_item(reader, stream))
		return -1;
	if (unlikely(!stream->has_item))
		reader->heap[0] = reader->heap[--reader->heap_size];
	if (reader->heap_size > 1)
		sift_down(reader, 0);
	return 0;
}

/* Returns the stream that has the next item, or NULL. */
static __always_inline struct event_stream *find_next(
	struct event_reader *reader)
{
	struct event_stream **stream;

	reader->batch_stream = NULL;
	if ((reader->is_consumed && advance(reader)) ||
	    (unlikely(!reader->is_filled) &&
	     (reader->error || fill_heap(reader)))) {
		reader->error = -1;
		reader->is_filled = false;
		return NULL;
	}
	if (likely(reader->heap_size))
		return reader->heap[0];
	vec_for_each(stream, &reader->streams)
		if (is_loss((*stream)->loss))
			return *stream;
	if (reader->has_inputs)
		progress_end();
	return NULL;
}

static const struct event *describe_loss(struct event_reader *reader,
					 const struct event_stream *stream)
{
	const struct event *next = &stream->event;

	reader->loss = (struct event){
		.trace = next->trace,
		.machine = next->machine,
		.instance = next->instance,
		.cpu = next->cpu,
		.ticks = next->class ? next->ticks : END_OF_TRACE,
		.loss = stream->loss,
		.previous_time = stream->previous_time,
		.fields = &fields_of_loss,
		.task_names = next->task_names,
	};
	return &reader->loss;
}

/* Lets event_reader_next() go on with the batch of the earliest stream. */
static __always_inline const struct event *follow_batch(
	struct event_reader *reader)
{
	struct event_stream **heap = reader->heap;
	u64 key = reader->heap_size > 1 ? heap[1]->sort_key : END_OF_TRACE;

	if (reader->heap_size > 2)
		key = min_u64(key, heap[2]->sort_key);
	reader->second_key = key;
	reader->batch_stream = heap[0];
	return &heap[0]->event;
}

static noinline const struct event *change_stream(struct event_reader *reader)
{
	sift_down(reader, 0);
	return follow_batch(reader);
}

static noinline const struct event *take_next(struct event_reader *reader)
{
	struct event_stream *stream = find_next(reader);

	if (unlikely(!stream))
		return NULL;
	if (unlikely(is_loss(stream->loss))) {
		describe_loss(reader, stream);
		stream->loss = (struct loss){};
		return &reader->loss;
	}
	reader->is_consumed = true;
	if (stream->batch && reader->traces.count == 1)
		return follow_batch(reader);
	return &stream->event;
}

/**
 * event_reader_next() - take the next event or loss
 * @reader: the reader
 *
 * A loss comes directly before the next event of its stream. A loss at the end
 * of a stream comes after all events of all streams.
 *
 * Return: the item, which is valid until the next call that takes or peeks at
 * an item. NULL at the end, or after a failure, which sets &event_reader.error
 * and prints a message.
 */
const struct event *event_reader_next(struct event_reader *reader)
{
	struct event_stream *stream = reader->batch_stream;

	/* This path is short, because an analysis takes it for nearly every event. */
	if (!stream || stream->next_record == stream->records_end)
		return take_next(reader);
	take_record(stream);
	if (stream->sort_key < reader->second_key)
		return &stream->event;
	return change_stream(reader);
}

/* Like event_reader_next(), but skips the losses. */
const struct event *event_reader_next_event(struct event_reader *reader)
{
	const struct event *event;

	do {
		event = event_reader_next(reader);
	} while (event && event_is_loss(event));
	return event;
}

/* Like event_reader_next(), but the next call returns the same item again. */
const struct event *event_reader_peek(struct event_reader *reader)
{
	const struct event_stream *stream = find_next(reader);

	if (!stream)
		return NULL;
	return is_loss(stream->loss) ? describe_loss(reader, stream) :
				       &stream->event;
}

/* Like event_reader_peek() for one instance. Returns NULL unless its next item is an event. */
const struct event *event_reader_peek_instance(struct event_reader *reader,
					       u32 instance)
{
	const struct event_stream *next = find_next(reader);
	size_t i;

	if (next && next->event.instance != instance) {
		next = NULL;
		for (i = 0; i < reader->heap_size; i++)
			if (reader->heap[i]->event.instance == instance &&
			    (!next || is_earlier(reader->heap[i], next)))
				next = reader->heap[i];
	}
	return next && !is_loss(next->loss) ? &next->event : NULL;
}

/* Returns true if @event, which is not a loss, is the first one in its packet. */
bool event_reader_is_at_packet_start(const struct event *event)
{
	return event->encoded ==
	       container_of(event, const struct event_stream, event)
		       ->packet_start;
}

/* Drops @event, which event_reader_peek_instance() has just returned. */
void event_reader_skip(struct event_reader *reader, const struct event *event)
{
	struct event_stream *stream = container_of(event, struct event_stream,
						   event);

	if (stream == reader->heap[0]) {
		reader->is_consumed = true;
		return;
	}
	stream->has_item = false;
	event_reader_refill(reader);
}

/**
 * event_reader_take_record() - keep the record of the event just taken
 * @reader: event_reader_next() has just returned an event, and not a loss
 * @record: receives the record; the reader takes over its old buffer
 *
 * The addresses in @record are changed as event_address() would change them.
 * Read the event's fields and thread id before this call.
 */
void event_reader_take_record(struct event_reader *reader, struct buf *record)
{
	struct event *event = &reader->heap[0]->event;
	const struct buf *moves = &event->machine->texts[TEXT_MOVES];
	struct buf spare = *record;

	*record = event->record;
	event->record = spare;
	if (unlikely(moves->size))
		moves_apply(moves, event->class, event->ticks, record);
}

static struct trace_lookup *find_trace(struct event_reader *reader,
				       const struct trace *trace, u32 instance)
{
	const struct trace *machine = trace_machine_of(trace, instance);
	struct trace_lookup **known, *lookup;

	vec_for_each(known, &reader->traces)
		if ((*known)->trace == trace && (*known)->machine == machine)
			return *known;
	lookup = xzalloc(sizeof(*lookup));
	lookup->trace = trace;
	lookup->machine = machine;
	field_cache_init(&lookup->fields, &reader->queries);
	if (!reader->task_names)
		task_names_parse(&lookup->task_names,
				 buf_text(&machine->texts[TEXT_CMDLINES]));
	vec_push(&reader->traces, lookup);
	return lookup;
}

static struct event_stream *new_stream(struct event_reader *reader,
				       const struct trace *trace, u32 instance)
{
	struct trace_lookup *lookup = find_trace(reader, trace, instance);
	struct event_stream *stream = xzalloc(sizeof(*stream));

	stream->event.trace = trace;
	stream->event.machine = lookup->machine;
	stream->event.field_cache = &lookup->fields;
	stream->event.task_names = reader->task_names ?: &lookup->task_names;
	stream->index = reader->streams.count;
	vec_push(&reader->streams, stream);
	reader->heap =
		xrealloc(reader->heap,
			 reader->streams.count * sizeof(struct event_stream *));
	event_reader_refill(reader);
	return stream;
}

/*
 * Adds one stream of @trace. Both arguments must outlive the reading. Add a
 * stream of every trace before reading begins; more streams may follow later.
 */
void event_reader_add_stream(struct event_reader *reader,
			     const struct trace *trace,
			     struct packet_source *source)
{
	struct event_stream *stream = new_stream(reader, trace,
						 source->instance);

	stream->source = source;
	if (reader->is_selected)
		stream->batch = record_batch_new(reader->is_selected);
	stream->event.instance = source->instance;
	stream->event.cpu = source->cpu;
}

/* Adds all streams of a stored trace. Call this once for each trace. */
void event_reader_add_input(struct event_reader *reader, struct input *input)
{
	struct packet_source **source;

	reader->has_inputs = true;
	vec_for_each(source, &input->streams)
		event_reader_add_stream(reader, &input->trace, *source);
}

/**
 * event_reader_set_packet() - read the events of one packet, and nothing else
 * @reader: has no streams; may have read earlier packets of the same trace
 * @trace: the packet's trace
 * @instance: see &packet_source.instance
 * @packet: its events must stay valid while they are read
 *
 * This is for callers that skip or rewrite packets. The reader returns no
 * losses. On a malformed event it sets &event_reader.error, without a message.
 */
void event_reader_set_packet(struct event_reader *reader,
			     const struct trace *trace, u32 instance,
			     const struct packet *packet)
{
	struct event_stream *stream =
		reader->streams.count ? reader->streams.items[0] :
					new_stream(reader, trace, instance);

	stream->rest = *packet;
	stream->event.class = NULL;
	stream->has_item = false;
	stream->event.instance = instance;
	stream->event.cpu = packet->cpu;
	reader->is_consumed = false;
	reader->is_filled = false;
	reader->error = 0;
}

/* Call this when live streams that had run out of events may have new ones. */
void event_reader_refill(struct event_reader *reader)
{
	reader->is_filled = false;
	reader->batch_stream = NULL;
}

/**
 * event_reader_key() - prepare to read a field
 * @reader: the key is valid for all events of this reader
 * @events: the events to read it from, as one pattern of -e, such as
 *          "sched:sched_switch" or "syscalls:sys_exit_*"
 * @field: the name in the kernel's format file, such as "pid"
 *
 * Return: a key for event_has(), event_number() and event_text().
 */
struct field_key event_reader_key(struct event_reader *reader,
				  const char *events, const char *field)
{
	return (struct field_key){ field_queries_add(&reader->queries, events,
						     field) };
}

/* Returns true if @instance has events from the last item that was returned on. */
bool event_reader_has_more(const struct event_reader *reader, u32 instance)
{
	size_t i;

	for (i = 0; i < reader->heap_size; i++)
		if (reader->heap[i]->event.instance == instance)
			return true;
	return false;
}

/*
 * Returns the timestamp at which the last stream ends. Read all items before
 * calling this.
 */
u64 event_reader_end_ticks(const struct event_reader *reader)
{
	struct event_stream **stream;
	u64 end = 0;

	vec_for_each(stream, &reader->streams)
		end = max_u64(end, (*stream)->rest.end);
	return end;
}

/*
 * With &event_reader.is_selected, gives the event_time() of the first and the last
 * event so far, selected or not. @first is final after the first call that takes
 * or peeks at an item. Both are 0 if there is no event.
 */
void event_reader_span(const struct event_reader *reader, u64 *first, u64 *last)
{
	struct event_stream **stream;

	*first = END_OF_TRACE;
	*last = 0;
	vec_for_each(stream, &reader->streams) {
		const struct record_batch *batch = (*stream)->batch;
		const struct trace_clock *clock = trace_clock_of(
			(*stream)->event.trace, (*stream)->event.instance);

		if (batch->stream_begin == END_OF_TRACE)
			continue;
		*first = min_u64(*first,
				 trace_shown_time(clock, batch->stream_begin));
		*last = max_u64(*last, trace_shown_time(clock, batch->end));
	}
	*first = min_u64(*first, *last);
}

/* Forgets all traces, so that others can be added. The keys stay valid. */
void event_reader_remove_streams(struct event_reader *reader)
{
	struct event_stream **stream;
	struct trace_lookup **lookup;

	vec_for_each(stream, &reader->streams) {
		if ((*stream)->batch)
			record_batch_free((*stream)->batch);
		else
			buf_free(&(*stream)->event.record);
		free(*stream);
	}
	vec_for_each(lookup, &reader->traces) {
		field_cache_free(&(*lookup)->fields);
		task_names_free(&(*lookup)->task_names);
		free(*lookup);
	}
	free(reader->streams.items);
	free(reader->traces.items);
	free(reader->heap);
	*reader = (struct event_reader){ .task_names = reader->task_names,
					 .is_selected = reader->is_selected,
					 .queries = reader->queries };
}

void event_reader_free(struct event_reader *reader)
{
	event_reader_remove_streams(reader);
	field_queries_free(&reader->queries);
	*reader = (struct event_reader){};
}
