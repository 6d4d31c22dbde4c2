// SPDX-License-Identifier: GPL-2.0-only
/*
 * Writes a trace as a trace.dat. The header comes first in the file, but only the
 * events show what it needs, and they can be read only once. So the body is written
 * first, after room for a header of an estimated size, and is moved if need be.
 */
#include "format/dat/cpu_writer.h"
#include "format/dat/version_6.h"
#include "format/dat/version_7.h"
#include "format/dat/writer.h"
#include "util/log.h"

/* This holds the symbols of about ten thousand functions. */
#define ROOM_FOR_SYMBOLS MIB
/* The texts of a header compress at least this well. */
#define TEXT_RATIO 3
/* A body this many times as large as the unused room is not worth moving. */
#define LARGE_BODY_RATIO 128

struct dat_writer {
	const struct dat_version *version;
	struct dat_header header;
	struct dat_body body;
	struct cpu_writer cpus;
};

static bool is_version_7(const struct write_options *options)
{
	return options->file_version ? options->file_version == 7 :
				       options->compression != COMPRESSION_NONE;
}

/* Like trace-cmd, this compresses version 7 unless it is told not to. */
static enum dat_compression choose_algorithm(
	const struct write_options *options)
{
	if (!is_version_7(options) ||
	    (options->has_compression &&
	     options->compression == COMPRESSION_NONE))
		return DAT_PLAIN;
	return options->compression == COMPRESSION_ZLIB ? DAT_ZLIB : DAT_ZSTD;
}

int dat_check(const struct write_options *options)
{
	if (options->file_version == 6 &&
	    (options->compression == COMPRESSION_ZSTD ||
	     options->compression == COMPRESSION_ZLIB))
		return fail(
			"a trace.dat of version 6 cannot be compressed; leave out --file-version 6 or --compression");
	return 0;
}

/* Returns the room to leave for the header. */
static u64 estimate_header(const struct dat_writer *writer)
{
	static const struct buf no_symbols;
	struct dat_compressor plain = { DAT_PLAIN };
	struct dat_header header = writer->header;
	u64 room = header.kallsyms->size;

	if (writer->cpus.needs)
		room = min_u64(room, ROOM_FOR_SYMBOLS);
	header.kallsyms = &no_symbols;
	header.compressor = &plain;
	writer->version->put_blocks(&header);
	writer->version->put_rest(&header);
	room += header.out.buf.size;
	buf_free(&header.out.buf);
	if (writer->body.compressor.algorithm != DAT_PLAIN)
		room /= TEXT_RATIO;
	return round_up(room, header.trace->page_size);
}

/*
 * Leaves room for the head of @instance, or writes it if @is_final. The top
 * instance's head is in the header.
 */
static int write_head(struct dat_writer *writer, u32 instance, bool is_final)
{
	struct dat_layout *layout = &writer->body.layout;
	struct instance_place *place = &layout->instances[instance];
	struct dat_bytes head = { writer->header.out.is_foreign };
	int err = 0;

	writer->version->put_head(&head, &writer->header, instance);
	if (is_final) {
		err = dat_body_write_at(&writer->body, &head.buf,
					layout->start + place->offset);
	} else {
		place->offset = layout->size;
		layout->size = round_up(layout->size + head.buf.size,
					writer->body.page_size);
	}
	buf_free(&head.buf);
	return err;
}

static int write_body(struct dat_writer *writer)
{
	u32 instance;

	writer->body.layout.start = estimate_header(writer);
	for (instance = 0; instance <= writer->header.trace->instances.count;
	     instance++)
		if ((instance && write_head(writer, instance, false)) ||
		    cpu_writer_add_instance(&writer->cpus, instance))
			return -1;
	return 0;
}

/* Builds the part of the header that has only what the events need. */
static void put_needed_blocks(struct dat_writer *writer)
{
	struct buf kallsyms __autobuf = {}, printk_formats __autobuf = {};
	struct dat_header *header = &writer->header;
	struct dat_needs *needs = writer->cpus.needs;

	dat_needs_print(needs, &kallsyms, &printk_formats);
	header->needs = needs;
	header->kallsyms = &kallsyms;
	header->printk_formats = &printk_formats;
	writer->version->put_blocks(header);
	header->kallsyms = header->printk_formats = NULL;
}

static u64 choose_start(const struct dat_writer *writer, u64 header_size)
{
	const struct dat_layout *layout = &writer->body.layout;
	u64 least = round_up(header_size, writer->body.page_size);

	if (writer->header.trace->texts[TEXT_LATENCY].size)
		return header_size;
	if (layout->start >= least &&
	    layout->start - least <= layout->size / LARGE_BODY_RATIO)
		return layout->start;
	return least;
}

static int write_header(struct dat_writer *writer)
{
	struct buf *bytes = &writer->header.out.buf;
	size_t blocks_size, padding;

	if (writer->cpus.needs)
		put_needed_blocks(writer);
	else
		writer->version->put_blocks(&writer->header);
	blocks_size = bytes->size;
	writer->version->put_rest(&writer->header);
	if (dat_body_move(&writer->body, choose_start(writer, bytes->size)))
		return -1;

	/* Build the rest again, now that the offsets of the pages are known. */
	buf_resize(bytes, blocks_size);
	writer->version->put_rest(&writer->header);
	padding = writer->body.layout.start - bytes->size;
	memset(buf_reserve(bytes, padding), 0, padding);
	buf_resize(bytes, bytes->size + padding);
	return dat_body_write_at(&writer->body, bytes, 0);
}

static int write_file(struct dat_writer *writer)
{
	const struct trace *trace = writer->header.trace;
	u32 instance;

	if (trace->texts[TEXT_LATENCY].size)
		return write_header(writer);
	if (write_body(writer) || write_header(writer))
		return -1;
	for (instance = 1; instance <= trace->instances.count; instance++)
		if (write_head(writer, instance, true))
			return -1;
	return 0;
}

static void free_writer(struct dat_writer *writer)
{
	size_t i;

	for (i = 0; i <= writer->header.trace->instances.count; i++)
		free(writer->body.layout.instances[i].cpus.items);
	free(writer->body.layout.instances);
	buf_free(&writer->body.chunks.buf);
	dat_compressor_free(&writer->body.compressor);
	buf_free(&writer->header.out.buf);
	dat_needs_close(writer->cpus.needs);
	cpu_writer_free(&writer->cpus);
}

/* @fd must be an empty file that can be read too. @label is its name in messages. */
int dat_write(struct input *input, int fd, const char *label,
	      const struct write_options *options, struct written *written)
{
	const struct trace *trace = &input->trace;
	struct dat_writer writer = {
		.version = is_version_7(options) ? &dat_version_7 : &dat_version_6,
		.header = {
			.trace = trace,
			.kallsyms = &trace->texts[TEXT_KALLSYMS],
			.printk_formats = &trace->texts[TEXT_PRINTK_FORMATS],
			.layout = &writer.body.layout,
			.compressor = &writer.body.compressor,
			.out = { trace->is_foreign },
		},
		.body = {
			.fd = fd,
			.label = label,
			.page_size = trace->page_size,
			.compressor = { choose_algorithm(options) },
			.chunks = { trace->is_foreign },
		},
		.cpus = {
			.input = input,
			.body = &writer.body,
			.needs = options->all_symbols ? NULL : dat_needs_open(trace),
			.written = written,
			.copies_records = is_version_7(options),
		},
	};
	int err;

	writer.body.layout.instances = xzalloc((trace->instances.count + 1) *
					       sizeof(struct instance_place));
	cpu_writer_init(&writer.cpus);
	input->options.work = input->options.work ?: "writing trace.dat";
	err = write_file(&writer);
	progress_end();
	written->bytes = writer.body.layout.start + writer.body.layout.size;
	if (!err)
		cpu_writer_warn(&writer.cpus);
	free_writer(&writer);
	return err;
}
