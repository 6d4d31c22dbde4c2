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
 * @action: what to do with the event at @cursor; DROP once it is done
 * @time: that event's time, as `report` shows it
 * @cut: the end of the current piece, or NULL
 */
struct slice_stream {
	struct repacker repacker;
	struct slice *slice;
	const struct trace_clock *clock;
	struct stream_cursor cursor;
	enum class_action action;
	u64 time;
	struct slice_cut *cut;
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
 * Moves the cursor to the next event to keep, unless it is at one. Returns what
 * stream_cursor_next() does. The time of a loss is known only to be between two
 * events, so the loss is kept if that interval overlaps the slice.
 */
static int reach_event(struct slice_stream *stream)
{
	struct stream_cursor *cursor = &stream->cursor;
	struct slice *slice = stream->slice;
	int ret = 1;

	while (stream->action == DROP &&
	       (ret = stream_cursor_next(cursor)) > 0) {
		stream->time = trace_shown_time(stream->clock,
						cursor->rest.begin);
		if (stream->time < slice->from)
			cursor->loss = (struct loss){};
		else if (stream->time > slice->to)
			cursor->source = NULL;
		else
			stream->action = action_for(slice, cursor->class);
	}
	return ret;
}

/* Returns false if an event at @time belongs to a later piece. */
static bool cut_takes(struct slice_cut *cut, u64 time)
{
	if (time != cut->time)
		return time < cut->time;
	if (!cut->nr_at_time)
		return false;
	cut->nr_at_time--;
	return true;
}

static int find_event(struct repacker *repacker)
{
	struct slice_stream *stream = to_slice_stream(&repacker->source);
	struct stream_cursor *cursor = &stream->cursor;
	struct slice *slice = stream->slice;
	int ret = reach_event(stream);

	repacker->encoder.writer.next.stream_instance_id =
		RINGTAP_STREAM_INSTANCE(cursor->lane, repacker->source.cpu);
	if (ret > 0 && stream->cut && !cut_takes(stream->cut, stream->time))
		return 0;
	repacker_take_loss(repacker, cursor);
	if (!slice->options->range.to && !stream->cut)
		repacker->end = cursor->end;
	if (ret <= 0)
		return ret;

	repacker->from = cursor;
	repacker->class = schema_find(&slice->input.trace.schema,
				      cursor->class->plan->id);
	repacker->is_alike = stream->action == COPY;
	repacker->ticks = cursor->rest.begin;
	stream->action = DROP;
	return 0;
}

/*
 * Gives the time of the next event of @source, which is a stream of a slice. Call it
 * only between pieces. Returns 1, 0 at the end of the slice, or -1 after a message.
 */
int slice_peek(struct packet_source *source, u64 *time)
{
	struct slice_stream *stream = to_slice_stream(source);
	int ret = reach_event(stream);

	*time = stream->time;
	return ret;
}

/*
 * Makes @source a new stream, which goes on where the last piece ended, and ends at
 * @cut. A loss goes with the event after it.
 */
void slice_begin_piece(struct packet_source *source, struct slice_cut *cut)
{
	struct slice_stream *stream = to_slice_stream(source);
	const struct packet_source description = *source;

	page_encoder_free(&stream->repacker.encoder);
	repacker_init(&stream->repacker, &description, find_event);
	stream->cut = cut;
}

/*
 * Call this for unselected CPUs too: a time such as "+1s" counts from the first
 * event on any CPU. Those streams are removed afterwards.
 */
static void add_stream(struct slice *slice, struct packet_source *parent)
{
	struct slice_stream *stream = xzalloc(sizeof(*stream));

	repacker_init(&stream->repacker, parent, find_event);
	stream->repacker.keeps_subbuffers =
		slice->parent->options.keeps_subbuffers;
	stream->slice = slice;
	stream->action = DROP;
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

/* Removes each stream of @part for which @keeps is false. */
void slice_keep_streams(struct input *part,
			bool (*keeps)(const struct packet_source *stream,
				      const void *context),
			const void *context)
{
	struct packet_source **source;
	size_t kept = 0;

	vec_for_each(source, &part->streams) {
		if (keeps(*source, context))
			part->streams.items[kept++] = *source;
		else
			free_stream(*source);
	}
	part->streams.count = kept;
}

static bool is_of_cpus(const struct packet_source *stream, const void *cpus)
{
	return cpus_have(cpus, stream->cpu);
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

/* Returns true if @time, as `report` shows it, is in the range of @part. */
bool slice_has_time(const struct input *part, u64 time)
{
	const struct slice *slice = container_of(part, const struct slice,
						 input);

	return time >= slice->from && time <= slice->to;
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
		slice_keep_streams(&slice->input, is_of_cpus, options->cpus);
	return &slice->input;
}
