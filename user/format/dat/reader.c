// SPDX-License-Identifier: GPL-2.0-only
/*
 * Reads a trace.dat, and turns its pages into packets with the same encoder
 * that a recording uses.
 *
 * ringtap does not use libtracecmd for this. The library's public interface
 * (version 1.3) returns one record at a time. It gives no access to the pages,
 * to the text of the formats and symbols, or to the options, all of which a
 * converted trace must keep, and it cannot write a file. It also rejects a
 * truncated file entirely, fails on a misused option, and is built without zlib
 * in Debian 12.
 *
 * So ringtap reads the container itself, with libzstd and zlib, and leaves the
 * event formats to libtraceevent. The tests use libtracecmd as the reference
 * reader.
 */
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>

#include "codec/encode.h"
#include "format/dat/constants.h"
#include "format/dat/header_reader.h"
#include "format/dat/queue.h"
#include "format/dat/reader.h"
#include "model/encoder.h"
#include "model/record_batch.h"
#include "model/swap.h"
#include "util/io.h"
#include "util/log.h"

struct dat_input {
	struct dat_file file;
	struct swapper *swapper;
	struct ringtap_selection plans;
};

/**
 * struct dat_stream - one CPU of one instance
 * @source: returns the stream's packets
 * @dat: the file
 * @queue: the stream's pages; the first is being encoded
 * @page: the read position in that page
 * @loss: the loss before that position that @encoder has not been given yet
 * @last_time: with &input_options.checks_order, the time of the last record
 * @has_ended: the closing packet has been returned
 * @encoder: makes the packets
 */
struct dat_stream {
	struct packet_source source;
	struct dat_input *dat;
	struct dat_queue queue;
	struct ringtap_page page;
	struct loss loss;
	u64 last_time;
	bool has_ended;
	struct page_encoder encoder;
};

/*
 * Adds a class for a record type that has no format, so that those records are
 * kept as raw bytes.
 */
static void add_missing_class(struct dat_stream *stream, u16 type)
{
	struct dat_input *dat = stream->dat;
	struct trace *trace = &dat->file.input.trace;
	char *format __autofree = NULL;

	if (type == RINGTAP_EXTENDED_ID)
		return;
	dat_skip(
		&dat->file,
		"event type %u, first seen at offset %llu, has no format; its bytes are kept",
		type, stream->queue.items[0].place);
	format = xasprintf("name: type_%u\nID: %u\n", type, type);
	plans_add(&dat->plans,
		  schema_add(&trace->schema,
			     event_class_parse(NO_FORMAT_SYSTEM, format,
					       trace->long_size)));
}

/* Returns NULL for the one type that no class can have. */
static __always_inline const struct ringtap_plan *find_plan(
	struct dat_stream *stream, const u8 *record)
{
	u16 type = load_u16(record + RECORD_TYPE);

	if (unlikely(!stream->dat->plans.plans[type]))
		add_missing_class(stream, type);
	return stream->dat->plans.plans[type];
}

/* Returns 1 for a page, 0 after the last page, or -1 on error. */
static int open_page(struct dat_stream *stream)
{
	struct ringtap_page *page = &stream->page;
	int ret = dat_queue_next(&stream->queue, &stream->loss.gap);

	*page = ret > 0 ? stream->queue.items[0].start :
			  (struct ringtap_page){};
	stream->loss.count += page->nr_missed;
	stream->loss.gap |= page->missed && !page->nr_missed;
	return ret;
}

static int skip_page_of_wrong_time(struct dat_stream *stream)
{
	struct dat_file *file = &stream->dat->file;

	stream->page = (struct ringtap_page){};
	stream->loss.gap = true;
	return input_damage(
		&file->input,
		"%s is damaged at offset %llu: a page of CPU %u has an impossible time",
		file->path, stream->queue.items[0].place, stream->source.cpu);
}

/* The reader of the packets cannot do this, since time never goes back in them. */
static void check_order(struct dat_stream *stream)
{
	struct ringtap_page ahead = stream->page;
	u32 cpu = stream->source.cpu;
	size_t size;

	while (ringtap_page_next(&ahead, &size)) {
		u64 time = dat_times_correct(&stream->dat->file.times, cpu,
					     ahead.time);

		check_time_order(cpu, stream->last_time, time);
		stream->last_time = time;
	}
}

/* Like open_page(), and makes sure that the page can be encoded. */
static int load_page(struct dat_stream *stream)
{
	int ret = open_page(stream);
	struct ringtap_page ahead = stream->page;
	const u8 *record;
	size_t size;

	if (ret <= 0)
		return ret;
	while ((record = ringtap_page_next(&ahead, &size)))
		find_plan(stream, record);
	if (stream->dat->file.input.options.checks_order)
		check_order(stream);
	if (dat_queue_check_time(&stream->queue, ahead.time))
		return 1;
	return skip_page_of_wrong_time(stream) ?: 1;
}

/* Like page_encoder_feed(), for a file whose times need correcting. */
static bool feed_corrected(struct dat_stream *stream)
{
	struct ringtap_writer *writer = &stream->encoder.writer;
	struct ringtap_page ahead = stream->page;
	const u8 *record;
	size_t size;

	for (; (record = ringtap_page_next(&ahead, &size));
	     stream->page = ahead) {
		const struct ringtap_plan *plan =
			stream->dat->plans
				.plans[load_u16(record + RECORD_TYPE)];
		size_t room = plan ? ringtap_event_room(plan, record, size) : 0;
		u64 time = dat_times_correct(&stream->dat->file.times,
					     stream->source.cpu, ahead.time);
		u8 *out;

		if (!room || !ringtap_writer_can_fit(writer, room)) {
			writer->lost++;
			writer->unencodable++;
			continue;
		}
		if (!page_encoder_reserve(&stream->encoder, room, time))
			return false;
		out = ringtap_writer_begin(writer, plan->id, &time);
		out = ringtap_put_common(out, record);
		out = ringtap_put_fields(out, plan, record, size);
		ringtap_writer_commit(writer, plan, out, time);
	}
	stream->page = ahead;
	return true;
}

static bool feed(struct dat_stream *stream)
{
	if (stream->page.pos == stream->page.end)
		return true;
	if (!dat_times_is_identity(&stream->dat->file.times))
		return feed_corrected(stream);
	return page_encoder_feed(&stream->encoder, &stream->page,
				 &stream->dat->plans);
}

static int skip_malformed_page(struct dat_stream *stream)
{
	struct dat_file *file = &stream->dat->file;

	stream->page.damaged = false;
	stream->loss.gap = true;
	if (stream->queue.items[0].is_partial)
		return 0;
	return input_damage(
		&file->input,
		"%s is damaged at offset %llu: a page of CPU %u is malformed",
		file->path, stream->queue.items[0].place, stream->source.cpu);
}

static void warn_of_changes(const struct dat_stream *stream)
{
	const struct ringtap_writer *writer = &stream->encoder.writer;
	struct dat_file *file = &stream->dat->file;

	if (writer->unencodable)
		dat_skip(
			file,
			"%llu events of CPU %u do not fit their format, and are marked as lost",
			writer->unencodable, stream->source.cpu);
	if (writer->steps_back)
		dat_skip(
			file,
			"%llu events of CPU %u are earlier than one before them, and are given its timestamp",
			writer->steps_back, stream->source.cpu);
}

static int next_packet(struct packet_source *source, struct packet *packet)
{
	struct dat_stream *stream = container_of(source, struct dat_stream,
						 source);
	struct page_encoder *encoder = &stream->encoder;
	int ret = 1;

	if (stream->has_ended)
		return 0;
	while (ret || is_loss(stream->loss)) {
		if (page_encoder_add_loss(encoder, &stream->loss, packet))
			return 1;
		if (!feed(stream))
			return page_encoder_take(encoder, packet);
		if (stream->dat->file.input.options.keeps_subbuffers &&
		    page_encoder_take(encoder, packet))
			return 1;
		ret = stream->page.damaged ? skip_malformed_page(stream) ?: 1 :
					     load_page(stream);
		if (ret < 0)
			return -1;
	}

	if (page_encoder_take(encoder, packet))
		return 1;
	stream->has_ended = true;
	warn_of_changes(stream);
	page_encoder_end(encoder, packet);
	page_encoder_free(encoder);
	dat_queue_free(&stream->queue);
	return 1;
}

/*
 * Adds one record to @batch. A bad record or timestamp is treated as the encoder
 * treats it, and is counted in its counters.
 */
static void add_record(struct dat_stream *stream, struct record_batch *batch,
		       const u8 *record, size_t size)
{
	const struct ringtap_plan *plan = find_plan(stream, record);
	struct ringtap_writer *counters = &stream->encoder.writer;
	const struct dat_file *file = &stream->dat->file;
	u64 time = dat_times_correct(&file->times, stream->source.cpu,
				     stream->page.time);

	counters->steps_back += time < batch->end;
	record_batch_pass(batch, max_u64(time, batch->end));
	if (!plan || size < plan->min_record) {
		counters->unencodable++;
		batch->loss.count++;
		batch->loss_end = batch->end;
	} else if (batch->is_selected[plan->id]) {
		record_batch_add(batch,
				 file->input.trace.schema.by_id[plan->id],
				 record, size);
	}
}

/*
 * The fast path of add_record(), for the short records that follow one in order.
 * Which records are selected cannot be predicted, so it does not branch on that.
 */
static void add_records_fast(struct dat_stream *stream,
			     struct record_batch *batch)
{
	struct event_class *const *classes =
		stream->dat->file.input.trace.schema.by_id;
	const struct ringtap_selection *plans = &stream->dat->plans;
	const bool *is_selected = batch->is_selected;
	struct batch_record *out = batch->records + batch->count;
	const u8 *pos = stream->page.pos, *end = stream->page.end;
	u64 time = stream->page.time;

	if (time != batch->end ||
	    !dat_times_is_identity(&stream->dat->file.times))
		return;
	while (end - pos >= (ptrdiff_t)(sizeof(u32) + RECORD_HEAD_SIZE)) {
		const u8 *record = pos + sizeof(u32);
		const struct ringtap_plan *plan =
			plans->plans[load_u16(record + RECORD_TYPE)];
		size_t size = ring_entry_type(load_u32(pos)) * sizeof(u32);

		if (unlikely(size > RING_TYPE_MAX_DATA * sizeof(u32) || !plan ||
			     size < plan->min_record || record + size > end))
			break;
		time += ring_entry_delta(load_u32(pos));
		pos = record + size;
		*out = (struct batch_record){ time, classes[plan->id], record,
					      size, plan->id };
		out += is_selected[plan->id];
	}
	batch->count = out - batch->records;
	batch->end = stream->page.time = time;
	stream->page.pos = pos;
}

static void read_records(struct dat_stream *stream, struct record_batch *batch)
{
	const u8 *record;
	size_t size;

	while ((record = ringtap_page_next(&stream->page, &size))) {
		add_record(stream, batch, record, size);
		add_records_fast(stream, batch);
	}
}

/* Makes one batch from each page. The records stay where they are. */
static int next_records(struct packet_source *source,
			struct record_batch *batch)
{
	struct dat_stream *stream = container_of(source, struct dat_stream,
						 source);
	int ret;

	if (stream->has_ended)
		return 0;
	if (stream->page.damaged && skip_malformed_page(stream))
		return -1;
	ret = open_page(stream);
	if (ret < 0)
		return -1;

	record_batch_reserve(batch, (stream->page.end - stream->page.pos) /
					    RECORD_HEAD_SIZE);
	read_records(stream, batch);
	if (ret && !dat_queue_check_time(&stream->queue, stream->page.time)) {
		record_batch_discard(batch);
		return skip_page_of_wrong_time(stream) ?: 1;
	}
	loss_add(&batch->loss, stream->loss);
	stream->loss = (struct loss){};
	stream->has_ended = !ret;
	if (stream->has_ended)
		warn_of_changes(stream);
	return 1;
}

static void add_stream(struct dat_input *dat, const struct dat_extent *extent)
{
	struct dat_stream *stream = xzalloc(sizeof(*stream));

	stream->source =
		(struct packet_source){ next_packet,	extent->cpu,
					dat->file.path, extent->instance,
					extent->size,	next_records };
	stream->dat = dat;
	stream->queue.swapper = dat->swapper;
	dat_pages_init(&stream->queue.pages, &dat->file, extent);
	page_encoder_init(&stream->encoder, extent->cpu, extent->page_size,
			  STORED_PACKET_SIZE);
	vec_push(&dat->file.input.streams, &stream->source);
	dat->file.input.size += extent->size;
}

static void close_input(struct input *input)
{
	struct dat_input *dat = container_of(input, struct dat_input,
					     file.input);
	struct packet_source **source;

	vec_for_each(source, &input->streams) {
		struct dat_stream *stream =
			container_of(*source, struct dat_stream, source);

		page_encoder_free(&stream->encoder);
		dat_queue_free(&stream->queue);
		free(stream);
	}
	free(input->streams.items);
	swapper_close(dat->swapper);
	dat_file_free(&dat->file);
	free(dat);
}

static int open_file(struct dat_file *file)
{
	struct stat status;

	file->fd = open(file->path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	if (file->fd < 0 || fstat(file->fd, &status))
		return fail_with(errno, "cannot open %s", file->path);
	if (!S_ISREG(status.st_mode))
		return fail(
			"%s is neither a file nor a directory; a trace.dat cannot be read from a pipe",
			file->path);
	file->size = status.st_size;
	return dat_header_read(file);
}

/* Returns NULL unless @input is a single trace.dat. */
struct dat_file *dat_file_of(struct input *input)
{
	return input->close == close_input ?
		       container_of(input, struct dat_file, input) :
		       NULL;
}

bool dat_recognize(const char *path)
{
	int fd __autoclose = open(path, O_RDONLY | O_CLOEXEC);
	char magic[DAT_MAGIC_SIZE];

	return fd >= 0 && !pread_all(fd, magic, sizeof(magic), 0) &&
	       !memcmp(magic, DAT_MAGIC, sizeof(magic));
}

struct input *dat_open(const char *path, const struct input_options *options)
{
	struct dat_input *dat = xzalloc(sizeof(*dat));
	struct input *input = &dat->file.input;
	const struct dat_extent *extent;
	struct event_class **class;

	*input = (struct input){ .options = *options, .close = close_input };
	trace_init(&input->trace);
	input->trace.schema.style = options->style;
	dat->file.path = xstrdup(path);
	if (open_file(&dat->file)) {
		close_input(input);
		return NULL;
	}

	if (input->trace.is_foreign)
		dat->swapper = swapper_open(&input->trace);
	vec_for_each(class, &input->trace.schema.classes)
		plans_add(&dat->plans, *class);
	vec_for_each(extent, &dat->file.extents)
		add_stream(dat, extent);
	return input;
}
