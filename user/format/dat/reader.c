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
 * in Debian.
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
 * @has_ended: the closing packet has been returned
 * @encoder: makes the packets
 */
struct dat_stream {
	struct packet_source source;
	struct dat_input *dat;
	struct dat_queue queue;
	struct ringtap_page page;
	struct loss loss;
	bool has_ended;
	struct page_encoder encoder;
};

/*
 * Adds a class for each record type on the page that has no format, so that
 * those records are kept as raw bytes. Returns the page's last timestamp.
 */
static u64 add_missing_classes(struct dat_stream *stream)
{
	struct dat_input *dat = stream->dat;
	struct trace *trace = &dat->file.input.trace;
	struct ringtap_page ahead = stream->page;
	const u8 *record;
	size_t size;

	while ((record = ringtap_page_next(&ahead, &size))) {
		u16 type = load_u16(record + RECORD_TYPE);
		char *format __autofree = NULL;

		if (likely(dat->plans.plans[type]) ||
		    type == RINGTAP_EXTENDED_ID)
			continue;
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
	return ahead.time;
}

/* Returns 1 for a page, 0 after the last page, or -1 on error. */
static int load_page(struct dat_stream *stream)
{
	struct dat_file *file = &stream->dat->file;
	struct ringtap_page *page = &stream->page;
	int ret = dat_queue_next(&stream->queue, &stream->loss.gap);

	*page = ret > 0 ? stream->queue.items[0].start :
			  (struct ringtap_page){};
	if (ret <= 0)
		return ret;
	stream->loss.count += page->nr_missed;
	stream->loss.gap |= page->missed && !page->nr_missed;
	if (dat_queue_check_time(&stream->queue, add_missing_classes(stream)))
		return 1;

	*page = (struct ringtap_page){};
	stream->loss.gap = true;
	return input_damage(&file->input,
		"%s is damaged at offset %llu: a page of CPU %u has an impossible time",
		file->path, stream->queue.items[0].place, stream->source.cpu) ?: 1;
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

static void add_stream(struct dat_input *dat, const struct dat_extent *extent)
{
	struct dat_stream *stream = xzalloc(sizeof(*stream));

	stream->source = (struct packet_source){ next_packet, extent->cpu,
						 dat->file.path,
						 extent->instance,
						 extent->size };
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
