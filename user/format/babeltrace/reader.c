// SPDX-License-Identifier: GPL-2.0-only
/*
 * Reads the CTF of other tracers, through libbabeltrace2.
 *
 * The users of an input need its classes and task names before its first event,
 * and may read its CPUs one after another. The library gives neither. So the
 * traces are first decoded into ftrace records in a temporary file, and this
 * file encodes those records as a recording would.
 */
#include <stdio.h>

#include "codec/encode.h"
#include "format/babeltrace/loader.h"
#include "format/babeltrace/reader.h"
#include "model/encoder.h"
#include "util/log.h"

#define MIN_PAGE_SIZE (4 * KIB)
/* A page of a trace.dat has at most this much beside its only record. */
#define PAGE_OVERHEAD 64

/**
 * struct record_stream - the records of one CPU
 * @source: returns the stream's packets
 * @input: the trace
 * @loaded: the store, and the damage in the trace
 * @next_block: the offset of the block after @records, or 0
 * @records: the records of the block that is being encoded
 * @used: the bytes of @records that are encoded
 * @tid: see &block_head.tid
 * @loss: the loss before the next record that @encoder has not been given yet
 * @damage: see &block_head.damage; 0 once it is reported
 * @has_ended: the closing packet has been returned
 * @encoder: makes the packets
 */
struct record_stream {
	struct packet_source source;
	struct input *input;
	const struct loaded_traces *loaded;
	u64 next_block;
	struct buf records;
	size_t used;
	s32 tid;
	struct loss loss;
	u32 damage;
	bool has_ended;
	struct page_encoder encoder;
};

static int read_block(struct record_stream *stream)
{
	int fd = stream->loaded->decoding.fd;
	struct block_head head;

	if (store_read(fd, (struct extent){ stream->next_block, sizeof(head) },
		       &stream->records))
		return -1;
	memcpy(&head, stream->records.data, sizeof(head));
	if (store_read(fd,
		       (struct extent){ stream->next_block + sizeof(head),
					head.size },
		       &stream->records))
		return -1;
	stream->next_block = head.next;
	stream->used = 0;
	stream->loss = head.loss;
	stream->damage = head.damage;
	if (head.sets_tid)
		stream->tid = head.tid;
	return input_advance(stream->input, head.size);
}

/* Returns false if the packet is full. */
static bool encode_records(struct record_stream *stream)
{
	struct ringtap_writer *writer = &stream->encoder.writer;
	const struct trace *trace = &stream->input->trace;

	while (stream->used < stream->records.size) {
		const struct record_head *head =
			(void *)(stream->records.data + stream->used);
		u8 *record = (u8 *)(head + 1), *out;
		const struct ringtap_plan *plan =
			trace->schema.by_id[load_u16(record + RECORD_TYPE)]
				->plan;
		/* perf gives the time 0 to the tasks that it lists at the start. */
		u64 time = head->time ?: trace->begin;

		if (!page_encoder_reserve(
			    &stream->encoder,
			    ringtap_event_room(plan, record, head->size), time))
			return false;
		if ((s32)load_u32(record + RECORD_TID) == UNKNOWN_TID)
			store_u32(record + RECORD_TID, stream->tid);
		out = ringtap_writer_begin(writer, plan->id, &time);
		out = ringtap_put_common(out, record);
		out = ringtap_put_fields(out, plan, record, head->size);
		ringtap_writer_commit(writer, plan, out, time);
		stream->used += sizeof(*head) + head->size;
	}
	return true;
}

/* Reports the damage before the block, once the events before it are returned. */
static int pass_damage(struct record_stream *stream)
{
	u32 number = stream->damage;

	stream->damage = 0;
	if (!number)
		return 0;
	return input_damage(stream->input, "%s",
			    stream->loaded->damages.items[number - 1].message);
}

static void end_stream(struct record_stream *stream, struct packet *packet)
{
	u64 steps_back = stream->encoder.writer.steps_back;

	if (steps_back && !stream->input->options.is_silent)
		warning("%llu events of CPU %u are earlier than one before them, and are given its timestamp",
			steps_back, stream->source.cpu);
	stream->has_ended = true;
	page_encoder_end(&stream->encoder, packet);
	page_encoder_free(&stream->encoder);
	buf_free(&stream->records);
}

static int next_packet(struct packet_source *source, struct packet *packet)
{
	struct record_stream *stream =
		container_of(source, struct record_stream, source);
	struct page_encoder *encoder = &stream->encoder;

	if (stream->has_ended)
		return 0;
	for (;;) {
		if (page_encoder_add_loss(encoder, &stream->loss, packet))
			return 1;
		if (pass_damage(stream))
			return -1;
		if (!encode_records(stream))
			return page_encoder_take(encoder, packet);
		if (!stream->next_block)
			break;
		if (read_block(stream))
			return -1;
	}
	if (!page_encoder_take(encoder, packet))
		end_stream(stream, packet);
	return 1;
}

static void add_stream(struct input *input, const struct loaded_traces *loaded,
		       u32 cpu)
{
	const struct extent *chain = &loaded->decoding.chains[cpu];
	struct record_stream *stream;

	if (!chain->offset)
		return;
	stream = xzalloc(sizeof(*stream));
	stream->source = (struct packet_source){ next_packet, cpu,
						 loaded->decoding.path,
						 .size = chain->size };
	stream->input = input;
	stream->loaded = loaded;
	stream->next_block = chain->offset;
	page_encoder_init(&stream->encoder, cpu, input->trace.page_size,
			  STORED_PACKET_SIZE);
	vec_push(&input->streams, &stream->source);
	input->size += chain->size;
}

static void close_input(struct input *input)
{
	struct packet_source **source;

	vec_for_each(source, &input->streams) {
		struct record_stream *stream =
			container_of(*source, struct record_stream, source);

		page_encoder_free(&stream->encoder);
		buf_free(&stream->records);
		free(stream);
	}
	free(input->streams.items);
	trace_free(&input->trace);
	free(input);
}

static int read_text(const struct decoding *decoding, enum decoded_text which,
		     struct buf *text)
{
	return store_read(decoding->fd, decoding->texts[which], text);
}

static int add_classes(struct trace *trace, const struct decoding *decoding)
{
	struct buf formats __autobuf = {};
	const char *system, *format;

	if (read_text(decoding, DECODED_FORMATS, &formats))
		return -1;
	for (system = formats.data; system < formats.data + formats.size;
	     system = format + strlen(format) + 1) {
		format = system + strlen(system) + 1;
		schema_add(&trace->schema,
			   event_class_parse(system, format, trace->long_size));
	}
	return 0;
}

static int describe(struct trace *trace, const struct decoding *decoding)
{
	if (*decoding->clock.name)
		trace->clock = decoding->clock;
	trace->begin = decoding->begin;
	trace->nr_cpus = decoding->nr_cpus ?: 1;
	trace->long_size = decoding->long_size ?: sizeof(u64);
	trace->page_size = MIN_PAGE_SIZE;
	while (trace->page_size < decoding->max_record + PAGE_OVERHEAD)
		trace->page_size *= 2;
	trace_complete_page_header(trace);
	return read_text(decoding, DECODED_UNAME, &trace->texts[TEXT_UNAME]) ?:
		       read_text(decoding, DECODED_CMDLINES, &trace->texts[TEXT_CMDLINES]) ?:
		       read_text(decoding, DECODED_STATE, &trace->texts[TEXT_STATE]) ?:
		       add_classes(trace, decoding);
}

static int print_warnings(const struct loaded_traces *loaded)
{
	struct buf text __autobuf = {};
	struct strings lines = {};
	char **item;

	if (read_text(&loaded->decoding, DECODED_WARNINGS, &text))
		return -1;
	strings_split(&lines, buf_text(&text), "\n");
	vec_for_each(item, &lines)
		warning("%s", *item);
	strings_free(&lines);
	vec_for_each(item, &loaded->own)
		warning("%s is left out: it is ringtap's own trace, and must be named by itself",
			*item);
	return 0;
}

/* Reports the damage that no stream will come to. */
static int report_unplaced(struct input *input, const struct damages *damages)
{
	const struct damage *damage;

	vec_for_each(damage, damages)
		if (!damage->has_gap &&
		    input_damage(input, "%s", damage->message))
			return -1;
	return 0;
}

/* @path is a trace, or a folder with traces that have the same clock. */
struct input *babeltrace_open(const char *path,
			      const struct input_options *options)
{
	const struct loaded_traces *loaded = load_traces(path);
	struct input *input;
	u32 cpu;

	if (!loaded)
		return NULL;
	input = xzalloc(sizeof(*input));
	*input = (struct input){ .options = *options, .close = close_input };
	snprintf(input->format, sizeof(input->format), "CTF from %s",
		 *loaded->decoding.tracer ? loaded->decoding.tracer :
					    "another tracer");
	trace_init(&input->trace);
	input->trace.schema.style = options->style;
	if (describe(&input->trace, &loaded->decoding) ||
	    report_unplaced(input, &loaded->damages) ||
	    (!options->is_silent && print_warnings(loaded))) {
		close_input(input);
		return NULL;
	}
	if (options->keeps_subbuffers && !options->is_silent)
		warning("libbabeltrace2 reads %s, so the boundaries are not those of its packets",
			path);
	for (cpu = 0; cpu < input->trace.nr_cpus; cpu++)
		add_stream(input, loaded, cpu);
	return input;
}
