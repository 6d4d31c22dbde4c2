// SPDX-License-Identifier: GPL-2.0-only
/*
 * This file takes events from packets itself, and does not use the event
 * reader. It turns the packets of one stream into packets again, so it needs
 * their boundaries, their lane and their end time.
 */
#include "codec/encode.h"
#include "convert/slice.h"
#include "model/encoder.h"

enum class_action {
	UNDECIDED,
	DROP,
	/* Copying also keeps any data that is not in the ftrace record. */
	COPY,
	ENCODE,
};

/**
 * struct slice - a part of another input
 * @input: the slice as an input. It owns its schema and its TEXT_STATE, and
 *         borrows the rest of its trace from @parent.
 * @parent: the input that is being sliced
 * @options: what to keep; the caller owns this
 * @from: the first time to keep, as `report` shows it
 * @to: the last time to keep
 * @actions: an &enum class_action for each class id
 */
struct slice {
	struct input input;
	struct input *parent;
	const struct slice_options *options;
	u64 from;
	u64 to;
	u8 actions[RINGTAP_EXTENDED_ID];
};

/**
 * struct slice_stream - a part of one stream
 * @source: returns the new packets
 * @slice: the slice that the stream belongs to
 * @parent: the stream being sliced; NULL once no more of it is needed
 * @clock: the clock of @parent
 * @rest: the unread part of @parent's current packet
 * @lost_so_far: @parent's running total of lost events
 * @pending_loss: the loss since @parent's last event; it may be outside the
 *                slice
 * @loss: the loss inside the slice that @encoder has not been given yet
 * @class: the class of the next event to write, or NULL
 * @body: that event's data after its header; the data ends where @rest begins
 * @record: that event's ftrace record
 * @end: the end time of the last packet read from @parent
 * @has_ended: the closing packet has been returned
 * @encoder: makes the new packets
 */
struct slice_stream {
	struct packet_source source;
	struct slice *slice;
	struct packet_source *parent;
	const struct trace_clock *clock;
	struct packet rest;
	u64 lost_so_far;
	struct loss pending_loss;
	struct loss loss;
	const struct event_class *class;
	const u8 *body;
	struct buf record;
	u64 end;
	bool has_ended;
	struct page_encoder encoder;
};

/*
 * Adds a copy of @old to the slice's schema, and returns what to do with its
 * events. The plan is derived again from the format, so that it matches the
 * metadata that this version of ringtap writes.
 */
static enum class_action add_class(struct slice *slice,
				   const struct event_class *old)
{
	struct trace *trace = &slice->input.trace;
	struct event_class *class = event_class_parse(
		old->system, old->format.data, trace->long_size);

	if (!class)
		return DROP;
	class->context = old->context;
	class = schema_add(&trace->schema, class);
	if (!class || class->plan->id != old->plan->id ||
	    (slice->options->wants &&
	     !slice->options->wants(slice->options, old)))
		return DROP;
	return plans_are_alike(class->plan, old->plan) ? COPY : ENCODE;
}

static enum class_action action_for(struct slice *slice,
				    const struct event_class *class)
{
	u8 *action = &slice->actions[class->plan->id];

	if (*action == UNDECIDED)
		*action = add_class(slice, class);
	return *action;
}

static void keep_pending_loss(struct slice_stream *stream)
{
	loss_add(&stream->loss, stream->pending_loss);
	stream->pending_loss = (struct loss){};
}

/*
 * Reads packets until @stream->rest has an event. At the end of the stream,
 * sets @stream->parent to NULL instead.
 */
static int fill(struct slice_stream *stream)
{
	struct packet *rest = &stream->rest;

	while (stream->parent && !rest->size) {
		int ret = stream->parent->next(stream->parent, rest);

		stream->source.name = stream->parent->name;
		if (ret <= 0) {
			rest->size = 0;
			stream->parent = NULL;
			return ret;
		}
		loss_add_packet(&stream->pending_loss, rest,
				&stream->lost_so_far);
		stream->encoder.writer.next.stream_instance_id =
			RINGTAP_STREAM_INSTANCE(rest->lane, rest->cpu);
		stream->end = rest->end;
	}
	return 0;
}

/*
 * Finds the next event to keep. The time of a loss is known only to be between
 * two events, so the loss is kept if that interval overlaps the slice.
 */
static int read_event(struct slice_stream *stream)
{
	struct slice *slice = stream->slice;
	struct packet *rest = &stream->rest;

	while (!stream->class) {
		const struct event_class *class;
		const u8 *header;
		u64 time;

		if (fill(stream))
			return -1;
		if (!stream->parent)
			break;
		header = rest->events;
		class = packet_take_event(rest, &slice->parent->trace.schema,
					  &stream->record);
		if (!class) {
			packet_log_damage(&stream->source, rest);
			return -1;
		}

		time = trace_shown_time(stream->clock, rest->begin);
		if (time < slice->from)
			stream->pending_loss = (struct loss){};
		keep_pending_loss(stream);
		if (time > slice->to)
			stream->parent = NULL;
		else if (time >= slice->from &&
			 action_for(slice, class) != DROP)
			stream->class = class;
		stream->body = skip_event_header(header);
	}
	keep_pending_loss(stream);
	return 0;
}

/* Returns false if the open packet is full. */
static bool write_event(struct slice_stream *stream)
{
	const struct event_class *class = schema_find(
		&stream->slice->input.trace.schema, stream->class->plan->id);
	bool encodes = stream->slice->actions[class->plan->id] == ENCODE;
	struct ringtap_writer *writer = &stream->encoder.writer;
	const u8 *record = (const u8 *)stream->record.data;
	size_t copied = stream->rest.events - stream->body, room = 0;
	u64 time = stream->rest.begin;
	u8 *out;

	if (encodes) {
		copied = RINGTAP_COMMON_SIZE +
			 ringtap_context_size(class->context);
		room = ringtap_event_room(class->plan, record,
					  stream->record.size);
	}
	if (encodes && !room) {
		stream->loss.count++;
		return true;
	}
	if (!page_encoder_reserve(&stream->encoder,
				  RINGTAP_EXTENDED_HEADER_SIZE + copied + room,
				  time))
		return false;

	out = ringtap_writer_begin(writer, class->plan->id, &time);
	out = ringtap_put_bytes(out, stream->body, copied);
	if (encodes)
		out = ringtap_put_fields(out, class->plan, record,
					 stream->record.size);
	ringtap_writer_commit(writer, class->plan, out, time);
	return true;
}

static int next_packet(struct packet_source *source, struct packet *packet)
{
	struct slice_stream *stream = container_of(source, struct slice_stream,
						   source);
	struct page_encoder *encoder = &stream->encoder;

	for (;; stream->class = NULL) {
		if (read_event(stream))
			return -1;
		if (page_encoder_add_loss(encoder, &stream->loss, packet))
			return 1;
		if (!stream->class)
			break;
		if (!write_event(stream))
			return page_encoder_take(encoder, packet);
	}

	if (page_encoder_take(encoder, packet))
		return 1;
	page_encoder_free(encoder);
	if (stream->has_ended)
		return 0;
	stream->has_ended = true;
	page_encoder_end(encoder, packet);
	if (!stream->slice->options->range.to)
		packet->end = max_u64(packet->end, stream->end);
	return 1;
}

/*
 * Call this for unselected CPUs too: a time such as "+1s" counts from the first
 * event on any CPU. drop_other_cpus() removes those streams afterwards.
 */
static void add_stream(struct slice *slice, struct packet_source *parent)
{
	struct slice_stream *stream = xzalloc(sizeof(*stream));

	stream->source = *parent;
	stream->source.next = next_packet;
	stream->source.next_records = NULL;
	stream->slice = slice;
	stream->parent = parent;
	stream->clock = trace_clock_of(&slice->parent->trace, parent->instance);
	page_encoder_init(&stream->encoder, parent->cpu, 0, STORED_PACKET_SIZE);
	vec_push(&slice->input.streams, &stream->source);
}

static void free_stream(struct packet_source *source)
{
	struct slice_stream *stream = container_of(source, struct slice_stream,
						   source);

	page_encoder_free(&stream->encoder);
	buf_free(&stream->record);
	free(stream);
}

static void drop_other_cpus(struct input *input, const struct cpus *cpus)
{
	struct packet_source **source;
	size_t kept = 0;

	vec_for_each(source, &input->streams) {
		if (cpus_have(cpus, (*source)->cpu))
			input->streams.items[kept++] = *source;
		else
			free_stream(*source);
	}
	input->streams.count = kept;
}

static int find_first_time(struct slice *slice, u64 *first)
{
	struct packet_source **source;

	*first = ~0ull;
	vec_for_each(source, &slice->input.streams) {
		struct slice_stream *stream =
			container_of(*source, struct slice_stream, source);
		struct packet ahead;

		if (fill(stream))
			return -1;
		ahead = stream->rest;
		if (ahead.size &&
		    packet_take_event(&ahead, &slice->parent->trace.schema,
				      &stream->record))
			*first = min_u64(*first, trace_shown_time(stream->clock,
								  ahead.begin));
	}
	return 0;
}

static void close_slice(struct input *input)
{
	struct packet_source **source;

	vec_for_each(source, &input->streams)
		free_stream(*source);
	free(input->streams.items);
	schema_free(&input->trace.schema);
	buf_free(&input->trace.texts[TEXT_STATE]);
	free(container_of(input, struct slice, input));
}

/* Returns the start time of @part as `report` shows it, or 0 without --from. */
u64 slice_start(const struct input *part)
{
	return container_of(part, const struct slice, input)->from;
}

/*
 * The caller keeps ownership of both arguments, which must outlive the result.
 */
struct input *slice_open(struct input *parent,
			 const struct slice_options *options)
{
	const struct buf *state = &parent->trace.texts[TEXT_STATE];
	struct slice *slice = xzalloc(sizeof(*slice));
	struct packet_source **source;
	struct event_class **class;
	u64 first = 0;

	slice->input = (struct input){ .trace = parent->trace,
				       .close = close_slice };
	slice->input.trace.schema = (struct schema){ .style = options->style };
	slice->input.trace.texts[TEXT_STATE] = (struct buf){};
	buf_add(&slice->input.trace.texts[TEXT_STATE], state->data,
		state->size);
	if (options->range.from)
		slice->input.trace.begin = 0;
	slice->parent = parent;
	slice->options = options;
	vec_for_each(class, &parent->trace.schema.classes)
		action_for(slice, *class);
	vec_for_each(source, &parent->streams)
		add_stream(slice, *source);

	if ((time_range_is_relative(&options->range) &&
	     find_first_time(slice, &first)) ||
	    time_range_resolve(&options->range, &parent->trace.clock, first,
			       &slice->from, &slice->to)) {
		close_slice(&slice->input);
		return NULL;
	}
	if (options->cpus)
		drop_other_cpus(&slice->input, options->cpus);
	return &slice->input;
}
