// SPDX-License-Identifier: GPL-2.0-only
#include "convert/slice.h"
#include "model/repacker.h"

enum class_action {
	UNDECIDED,
	DROP,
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
 * @repacker: returns the new packets
 * @slice: the slice that the stream belongs to
 * @clock: the stream's clock
 * @cursor: the position in the stream being sliced
 */
struct slice_stream {
	struct repacker repacker;
	struct slice *slice;
	const struct trace_clock *clock;
	struct stream_cursor cursor;
};

/* Adds a copy of @old to the slice's schema, and returns what to do with its events. */
static enum class_action add_class(struct slice *slice,
				   const struct event_class *old)
{
	struct event_class *class = event_class_copy(old);

	if (class)
		class = schema_add(&slice->input.trace.schema, class);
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

static struct slice_stream *to_slice_stream(struct packet_source *source)
{
	return container_of(source, struct slice_stream, repacker.source);
}

/*
 * Finds the next event to keep. The time of a loss is known only to be between
 * two events, so the loss is kept if that interval overlaps the slice.
 */
static int find_event(struct repacker *repacker)
{
	struct slice_stream *stream = to_slice_stream(&repacker->source);
	struct stream_cursor *cursor = &stream->cursor;
	struct slice *slice = stream->slice;
	enum class_action action = DROP;
	int ret = 0;

	while (action == DROP && (ret = stream_cursor_next(cursor)) > 0) {
		u64 time = trace_shown_time(stream->clock, cursor->rest.begin);

		if (time < slice->from)
			cursor->loss = (struct loss){};
		else if (time > slice->to)
			cursor->source = NULL;
		else
			action = action_for(slice, cursor->class);
		repacker_take_loss(repacker, cursor);
	}
	repacker_take_loss(repacker, cursor);
	repacker->encoder.writer.next.stream_instance_id =
		RINGTAP_STREAM_INSTANCE(cursor->lane, repacker->source.cpu);
	if (!slice->options->range.to)
		repacker->end = cursor->end;
	if (ret <= 0)
		return ret;

	repacker->from = cursor;
	repacker->class = schema_find(&slice->input.trace.schema,
				      cursor->class->plan->id);
	repacker->is_alike = action == COPY;
	repacker->ticks = cursor->rest.begin;
	return 0;
}

/*
 * Call this for unselected CPUs too: a time such as "+1s" counts from the first
 * event on any CPU. drop_other_cpus() removes those streams afterwards.
 */
static void add_stream(struct slice *slice, struct packet_source *parent)
{
	struct slice_stream *stream = xzalloc(sizeof(*stream));

	repacker_init(&stream->repacker, parent, find_event);
	stream->slice = slice;
	stream->clock = trace_clock_of(&slice->parent->trace, parent->instance);
	stream->cursor = (struct stream_cursor){ parent,
						 &slice->parent->trace.schema };
	vec_push(&slice->input.streams, &stream->repacker.source);
}

static void free_stream(struct packet_source *source)
{
	struct slice_stream *stream = to_slice_stream(source);

	page_encoder_free(&stream->repacker.encoder);
	buf_free(&stream->cursor.record);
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
		struct slice_stream *stream = to_slice_stream(*source);
		struct stream_cursor *cursor = &stream->cursor;
		u64 ticks;

		if (stream_cursor_fill(cursor))
			return -1;
		if (packet_read_header(&cursor->rest, cursor->schema, &ticks))
			*first = min_u64(*first, trace_shown_time(stream->clock,
								  ticks));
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
