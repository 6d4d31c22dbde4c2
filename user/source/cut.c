// SPDX-License-Identifier: GPL-2.0-only
#include "codec/encode.h"
#include "source/cut.h"
#include "source/encoder.h"
#include "trace/merge.h"
#include "util/log.h"
#include "util/units.h"

enum treatment {
	UNDECIDED,
	DROP,
	/* That also keeps what an event has beyond its ftrace record. */
	COPY,
	ENCODE,
};

/**
 * struct cut - the part
 * @input: has a schema and a TEXT_STATE of its own, and borrows the rest of its trace
 * @whole: what it is a part of
 * @options: the caller's
 * @from: the first time, as `report` shows it
 * @to: the last
 * @treatments: an &enum treatment for each class's id
 */
struct cut {
	struct input input;
	struct input *whole;
	const struct cut_options *options;
	u64 from;
	u64 to;
	u8 treatments[RINGTAP_EXTENDED_ID];
};

/**
 * struct cut_stream - the part of one stream
 * @source: yields its packets
 * @cut: that it belongs to
 * @whole: the stream; NULL once no more of it is needed
 * @clock: its clock
 * @rest: what has not been read of its packet
 * @lost_so_far: its running total
 * @nearby: what it lost since its last event, which may be outside the cut
 * @loss: what it lost inside the cut, and @encoder does not know of yet
 * @class: of the event to write next, or NULL
 * @body: what follows that event's header; it ends where @rest begins
 * @record: its ftrace record
 * @end: when @whole ended, if that is inside the cut
 * @has_ended: the packet that ends the stream has been yielded
 * @encoder: makes the packets
 */
struct cut_stream {
	struct packet_source source;
	struct cut *cut;
	struct packet_source *whole;
	const struct trace_clock *clock;
	struct packet rest;
	u64 lost_so_far;
	struct loss nearby;
	struct loss loss;
	const struct event_class *class;
	const u8 *body;
	struct buf record;
	u64 end;
	bool has_ended;
	struct page_encoder encoder;
};

/* The plan is derived anew, so it is what this version's metadata describes. */
static enum treatment add_class(struct cut *cut, const struct event_class *old)
{
	struct trace *trace = &cut->input.trace;
	struct event_class *class = event_class_parse(
		old->system, old->format.data, trace->long_size);

	if (!class)
		return DROP;
	class->context = old->context;
	class = schema_add(&trace->schema, class);
	if (!class || class->plan->id != old->plan->id ||
	    (cut->options->wants && !cut->options->wants(cut->options, old)))
		return DROP;
	return plans_are_alike(class->plan, old->plan) ? COPY : ENCODE;
}

static enum treatment treatment_of(struct cut *cut,
				   const struct event_class *class)
{
	u8 *treatment = &cut->treatments[class->plan->id];

	if (*treatment == UNDECIDED)
		*treatment = add_class(cut, class);
	return *treatment;
}

static void keep_nearby_loss(struct cut_stream *stream)
{
	loss_add(&stream->loss, stream->nearby);
	stream->nearby = (struct loss){};
}

/* Afterwards, @rest has an event, or else @whole is NULL. */
static int fill(struct cut_stream *stream)
{
	struct packet *rest = &stream->rest;

	while (stream->whole && !rest->size) {
		int ret = stream->whole->next(stream->whole, rest);

		stream->source.name = stream->whole->name;
		if (ret <= 0) {
			rest->size = 0;
			stream->whole = NULL;
			return ret;
		}
		loss_add_packet(&stream->nearby, rest, &stream->lost_so_far);
		stream->encoder.writer.next.stream_instance_id =
			RINGTAP_STREAM_INSTANCE(rest->lane, rest->cpu);
		stream->end = rest->end;
	}
	return 0;
}

/* A loss lies between two events, and is kept if that reaches into the cut. */
static int read_event(struct cut_stream *stream)
{
	struct cut *cut = stream->cut;
	struct packet *rest = &stream->rest;

	while (!stream->class) {
		const struct event_class *class;
		const u8 *header;
		u64 time;

		if (fill(stream))
			return -1;
		if (!stream->whole)
			break;
		header = rest->events;
		class = packet_take_event(rest, &cut->whole->trace.schema,
					  &stream->record);
		if (!class) {
			packet_log_damage(&stream->source, rest);
			return -1;
		}

		time = trace_shown_time(stream->clock, rest->begin);
		if (time < cut->from)
			stream->nearby = (struct loss){};
		keep_nearby_loss(stream);
		if (time > cut->to)
			stream->whole = NULL;
		else if (time >= cut->from && treatment_of(cut, class) != DROP)
			stream->class = class;
		stream->body = header +
			       (load_u16(header) == RINGTAP_EXTENDED_ID ?
					RINGTAP_EXTENDED_HEADER_SIZE :
					RINGTAP_COMPACT_HEADER_SIZE);
	}
	keep_nearby_loss(stream);
	return 0;
}

/* Returns false if the open packet is full. */
static bool write_event(struct cut_stream *stream)
{
	const struct event_class *class = schema_find(
		&stream->cut->input.trace.schema, stream->class->plan->id);
	bool encodes = stream->cut->treatments[class->plan->id] == ENCODE;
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
	struct cut_stream *stream = container_of(source, struct cut_stream,
						 source);
	struct page_encoder *encoder = &stream->encoder;

	for (;; stream->class = NULL) {
		if (read_event(stream))
			return -1;
		if (page_encoder_lose(encoder, &stream->loss, packet))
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
	if (!stream->cut->options->to)
		packet->end = max_u64(packet->end, stream->end);
	return 1;
}

/* Streams of other CPUs are needed too, until the first event is known. */
static void add_stream(struct cut *cut, struct packet_source *whole)
{
	struct cut_stream *stream = xzalloc(sizeof(*stream));

	stream->source = *whole;
	stream->source.next = next_packet;
	stream->cut = cut;
	stream->whole = whole;
	stream->clock = trace_clock_of(&cut->whole->trace, whole->instance);
	page_encoder_init(&stream->encoder, whole->cpu, 0, STORED_PACKET_SIZE);
	vec_push(&cut->input.streams, &stream->source);
}

static void free_stream(struct packet_source *source)
{
	struct cut_stream *stream = container_of(source, struct cut_stream,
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

static int find_first_time(struct cut *cut, u64 *first)
{
	struct packet_source **source;

	*first = ~0ull;
	vec_for_each(source, &cut->input.streams) {
		struct cut_stream *stream =
			container_of(*source, struct cut_stream, source);
		struct packet ahead;

		if (fill(stream))
			return -1;
		ahead = stream->rest;
		if (ahead.size &&
		    packet_take_event(&ahead, &cut->whole->trace.schema,
				      &stream->record))
			*first = min_u64(*first, trace_shown_time(stream->clock,
								  ahead.begin));
	}
	return 0;
}

/* Seconds, a time with a unit, or ticks. After a '+', from the first event. */
bool cut_time_is_valid(const char *text)
{
	u64 value;

	text += *text == '+';
	return parse_duration(text, &value) ||
	       parse_number(text, 0, ~0ull, &value);
}

static int resolve_time(struct cut *cut, const char *text, u64 *time)
{
	const struct trace_clock *clock = &cut->whole->trace.clock;
	const char *number = text + (*text == '+');
	u64 first = 0;

	if (!clock->frequency && !parse_number(number, 0, ~0ull, time))
		return fail(
			"the %s clock does not measure time, so '%s' has to be a whole number of its ticks",
			clock->name, text);
	if (clock->frequency && !parse_duration(number, time))
		return fail("%s seconds is more than a trace can hold", text);
	if (number != text && find_first_time(cut, &first))
		return -1;
	*time += min_u64(first, ~0ull - *time);
	return 0;
}

static void close_cut(struct input *input)
{
	struct packet_source **source;

	vec_for_each(source, &input->streams)
		free_stream(*source);
	free(input->streams.items);
	schema_free(&input->trace.schema);
	buf_free(&input->trace.texts[TEXT_STATE]);
	free(container_of(input, struct cut, input));
}

/* The first time that is kept, as `report` shows it; 0 if there is no limit. */
u64 cut_start(const struct input *part)
{
	return container_of(part, const struct cut, input)->from;
}

/* The arguments stay the caller's, and have to outlive the result. */
struct input *cut_open(struct input *whole, const struct cut_options *options)
{
	const struct buf *state = &whole->trace.texts[TEXT_STATE];
	struct cut *cut = xzalloc(sizeof(*cut));
	struct packet_source **source;
	struct event_class **class;

	cut->input = (struct input){ .trace = whole->trace,
				     .close = close_cut };
	cut->input.trace.schema = (struct schema){ .style = options->style };
	cut->input.trace.texts[TEXT_STATE] = (struct buf){};
	buf_add(&cut->input.trace.texts[TEXT_STATE], state->data, state->size);
	if (options->from)
		cut->input.trace.begin = 0;
	cut->whole = whole;
	cut->options = options;
	cut->to = ~0ull;
	vec_for_each(class, &whole->trace.schema.classes)
		treatment_of(cut, *class);
	vec_for_each(source, &whole->streams)
		add_stream(cut, *source);

	if ((options->from && resolve_time(cut, options->from, &cut->from)) ||
	    (options->to && resolve_time(cut, options->to, &cut->to)) ||
	    (cut->from > cut->to &&
	     fail("--from %s is after --to %s", options->from, options->to))) {
		close_cut(&cut->input);
		return NULL;
	}
	if (options->cpus)
		drop_other_cpus(&cut->input, options->cpus);
	return &cut->input;
}
