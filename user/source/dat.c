// SPDX-License-Identifier: GPL-2.0-only
/* Reads a version 6 trace.dat, through the same encoder as a recording. */
#include <errno.h>
#include <fcntl.h>

#include "source/dat.h"
#include "source/dat_header.h"
#include "source/encoder.h"
#include "util/io.h"
#include "util/log.h"

#define PACKET_SIZE (64 * KIB)

struct dat_input {
	struct input input;
	int fd;
	char *path;
	struct dat_layout layout;
	struct ringtap_selection plans;
};

/**
 * struct dat_stream - one CPU
 * @source: yields its packets
 * @dat: the file
 * @left: its pages that have not been read
 * @data: the page being encoded
 * @page: the place in it
 * @has_ended: the packet that ends the stream has been yielded
 * @encoder: makes the packets
 */
struct dat_stream {
	struct packet_source source;
	struct dat_input *dat;
	struct dat_extent left;
	struct buf data;
	struct ringtap_page page;
	bool has_ended;
	struct page_encoder encoder;
};

static int read_page(struct dat_stream *stream)
{
	struct dat_input *dat = stream->dat;
	const struct trace *trace = &dat->input.trace;
	int err;

	buf_resize(&stream->data, min_u64(stream->left.size, trace->page_size));
	err = pread_all(dat->fd, stream->data.data, stream->data.size,
			stream->left.offset);
	if (err)
		return fail_with(err, "cannot read %s at offset %llu",
				 dat->path, stream->left.offset);
	ringtap_page_load(&stream->page, stream->data.data, stream->data.size,
			  trace->long_size);
	stream->left.offset += stream->data.size;
	stream->left.size -= stream->data.size;
	dat->input.done += stream->data.size;
	return 0;
}

static int next_packet(struct packet_source *source, struct packet *packet)
{
	struct dat_stream *stream = container_of(source, struct dat_stream,
						 source);
	struct ringtap_writer *writer = &stream->encoder.writer;
	struct ringtap_page *page = &stream->page;

	for (;;) {
		/* A loss goes between two packets. */
		if (page->missed && page_encoder_take(&stream->encoder, packet))
			return 1;
		if (page->missed) {
			writer->lost += page->nr_missed;
			writer->gap |= !page->nr_missed;
			page->missed = false;
		}
		if (!page_encoder_feed(&stream->encoder, page,
				       &stream->dat->plans))
			return page_encoder_take(&stream->encoder, packet);
		if (page->damaged &&
		    page_encoder_take(&stream->encoder, packet))
			return 1;
		if (page->damaged)
			return fail(
				"%s is damaged: the page at offset %llu is malformed",
				source->name,
				stream->left.offset - stream->data.size);
		if (!stream->left.size)
			break;
		if (read_page(stream))
			return -1;
	}

	if (page_encoder_take(&stream->encoder, packet))
		return 1;
	if (stream->has_ended)
		return 0;
	stream->has_ended = true;
	page_encoder_end(&stream->encoder, packet);
	return 1;
}

static void add_stream(struct dat_input *dat, u32 cpu)
{
	struct dat_stream *stream = xzalloc(sizeof(*stream));

	stream->source = (struct packet_source){
		next_packet, cpu, dat->path, 0, dat->layout.cpus.items[cpu].size
	};
	stream->dat = dat;
	stream->left = dat->layout.cpus.items[cpu];
	page_encoder_init(&stream->encoder, cpu, dat->input.trace.page_size,
			  PACKET_SIZE);
	vec_push(&dat->input.streams, &stream->source);
	dat->input.size += stream->left.size;
}

static void close_input(struct input *input)
{
	struct dat_input *dat = container_of(input, struct dat_input, input);
	struct packet_source **source;

	vec_for_each(source, &input->streams) {
		struct dat_stream *stream =
			container_of(*source, struct dat_stream, source);

		page_encoder_free(&stream->encoder);
		buf_free(&stream->data);
		free(stream);
	}
	free(input->streams.items);
	trace_free(&input->trace);
	close_fd(&dat->fd);
	free(dat->layout.cpus.items);
	free(dat->path);
	free(dat);
}

struct input *dat_input_open(const char *path,
			     const struct input_options *options)
{
	struct dat_input *dat = xzalloc(sizeof(*dat));
	struct event_class **class;
	u32 cpu;

	trace_init(&dat->input.trace);
	dat->input.close = close_input;
	dat->input.options = *options;
	dat->input.trace.schema.style = options->style;
	strcpy(dat->input.format, "trace.dat version 6");
	dat->path = xstrdup(path);
	dat->fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	if (dat->fd < 0)
		log_error(errno, "cannot open %s", path);
	if (dat->fd < 0 ||
	    dat_header_read(dat->fd, path, &dat->input.trace, &dat->layout)) {
		close_input(&dat->input);
		return NULL;
	}

	vec_for_each(class, &dat->input.trace.schema.classes)
		plans_add(&dat->plans, *class);
	for (cpu = 0; cpu < dat->layout.cpus.count; cpu++)
		if (dat->layout.cpus.items[cpu].size)
			add_stream(dat, cpu);
	return &dat->input;
}
