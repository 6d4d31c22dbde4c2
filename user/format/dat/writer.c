// SPDX-License-Identifier: GPL-2.0-only
/* Writes a trace as a version 6 trace.dat, one CPU after the other. */
#include <errno.h>

#include "format/dat/constants.h"
#include "format/dat/header_writer.h"
#include "format/dat/page_writer.h"
#include "format/dat/writer.h"
#include "model/event_reader.h"
#include "model/swap.h"
#include "model/task_names.h"
#include "util/io.h"
#include "util/log.h"

#define WRITE_STEP (256 * KIB)

struct dat_writer {
	struct input *input;
	const char *label;
	int fd;
	u64 offset;
	struct page_writer pages;
	/* The streams of the instance that is being written. */
	VEC(struct packet_source *) streams;
	struct swapper *swapper;
	struct written *written;
	u64 too_large;
	/* The latest timestamp so far, on any CPU. */
	u64 time;
	/* The number of CPUs that have a loss with no event after it. */
	u32 nr_trailing_losses;
};

static int write_data(struct dat_writer *writer, const struct buf *data)
{
	int err = write_all(writer->fd, data->data, data->size);

	if (err)
		return fail_with(err, "cannot write %s", writer->label);
	writer->offset += data->size;
	return 0;
}

/*
 * Overwrites the placeholder zeros at @offset with @numbers, and frees the
 * buffer of @numbers.
 */
static int fill_in(struct dat_writer *writer, struct dat_bytes *numbers,
		   u64 offset)
{
	int err = pwrite_all(writer->fd, numbers->buf.data, numbers->buf.size,
			     offset);

	buf_free(&numbers->buf);
	if (!err && lseek(writer->fd, (off_t)writer->offset, SEEK_SET) < 0)
		err = -errno;
	return err ? fail_with(err, "cannot write %s", writer->label) : 0;
}

/* Writes the finished pages, and moves the open page to the buffer's start. */
static int write_pages(struct dat_writer *writer)
{
	struct page_writer *pages = &writer->pages;
	size_t kept = pages->used ? pages->page_size : 0;
	const struct buf finished = { pages->buf.data, pages->buf.size - kept };
	size_t at;

	for (at = 0; writer->swapper && at < finished.size;
	     at += pages->page_size)
		swap_page(writer->swapper, (u8 *)finished.data + at,
			  pages->page_size, TO_FOREIGN);

	if (write_data(writer, &finished))
		return -1;
	if (kept)
		memmove(pages->buf.data, pages->buf.data + pages->page, kept);
	pages->page = 0;
	buf_resize(&pages->buf, kept);

	return 0;
}

static void count_loss(struct dat_writer *writer, struct loss *loss)
{
	writer->written->lost += loss->count;
	writer->written->gap |= loss->gap;
	*loss = (struct loss){};
}

/*
 * @loss is the loss before the record. If the record is too large for a page,
 * it is added to @loss, which stays pending.
 */
static __always_inline int write_record(struct dat_writer *writer, u64 ticks,
					const struct buf *record,
					struct loss *loss)
{
	if (page_writer_add(&writer->pages, ticks, record->data, record->size,
			    *loss)) {
		count_loss(writer, loss);
		writer->written->events++;
	} else {
		loss->count++;
		writer->too_large++;
	}
	return writer->pages.buf.size > WRITE_STEP ? write_pages(writer) : 0;
}

/*
 * Readers show a loss only if an event follows it, so a loss after the last
 * event is written before that event. For this, each record is held back until
 * the next record has been read.
 */
static int write_events(struct dat_writer *writer, struct event_reader *reader)
{
	struct loss before = {}, after = {};
	struct buf record __autobuf = {};
	const struct event *event;
	u64 ticks = 0;

	while ((event = event_reader_next(reader))) {
		if (event_is_loss(event)) {
			loss_add(&after, event->loss);
			continue;
		}
		if (record.size &&
		    write_record(writer, ticks, &record, &before))
			return -1;
		if (unlikely(is_loss(after))) {
			loss_add(&before, after);
			after = (struct loss){};
		}
		ticks = event->ticks;
		event_reader_take_record(reader, &record);
	}
	loss_add(&before, after);
	if (reader->error ||
	    (record.size && write_record(writer, ticks, &record, &before)))
		return -1;

	writer->time = max_u64(writer->time, ticks);
	writer->time = max_u64(writer->time, event_reader_end_ticks(reader));
	writer->nr_trailing_losses += is_loss(before);
	page_writer_add_loss(&writer->pages, ticks ?: writer->time, before);
	count_loss(writer, &before);
	return write_pages(writer);
}

static int write_cpu(struct dat_writer *writer, u32 cpu)
{
	/*
	 * Task names are not needed here. An empty table keeps the reader from
	 * parsing them for each CPU.
	 */
	struct event_reader reader = { .task_names = &(struct task_names){} };
	struct packet_source **stream;
	int err;

	vec_for_each(stream, &writer->streams)
		if ((*stream)->cpu == cpu)
			event_reader_add_stream(&reader, &writer->input->trace,
						*stream);
	err = write_events(writer, &reader);
	event_reader_free(&reader);
	return err;
}

static int write_instance(struct dat_writer *writer, u32 instance)
{
	const struct trace *trace = &writer->input->trace;
	struct dat_bytes table = { trace->is_foreign };
	u64 table_offset = writer->offset + DAT_MARK_SIZE;
	struct packet_source **stream;
	u32 cpu;
	int err;

	writer->streams.count = 0;
	vec_for_each(stream, &writer->input->streams)
		if ((*stream)->instance == instance)
			vec_push(&writer->streams, *stream);

	dat_table_print(&table, trace, instance, writer->offset);
	err = write_data(writer, &table.buf);
	buf_resize(&table.buf, 0);
	for (cpu = 0; !err && cpu < trace->nr_cpus; cpu++) {
		u64 start = writer->offset;

		err = write_cpu(writer, cpu);
		dat_put_number(&table, start, sizeof(u64));
		dat_put_number(&table, writer->offset - start, sizeof(u64));
	}
	err = err ?: fill_in(writer, &table, table_offset);
	buf_free(&table.buf);
	return err;
}

static int write_file(struct dat_writer *writer)
{
	const struct trace *trace = &writer->input->trace;
	struct dat_bytes header = { trace->is_foreign };
	size_t i;
	int err;

	dat_header_print(&header, trace);
	err = write_data(writer, &header.buf);
	buf_free(&header.buf);
	if (!err && !trace->texts[TEXT_LATENCY].size)
		err = write_instance(writer, 0);
	for (i = 0; !err && i < header.buffer_offsets.count; i++) {
		dat_put_number(&header, writer->offset, sizeof(u64));
		err = fill_in(writer, &header, header.buffer_offsets.items[i]) ?:
			      write_instance(writer, i + 1);
	}
	free(header.buffer_offsets.items);
	return err;
}

/* @fd must be an empty file. @label is its name in messages. */
int dat_write(struct input *input, int fd, const char *label,
	      const struct write_options *options, struct written *written)
{
	const struct trace *trace = &input->trace;
	struct dat_writer writer = {
		.input = input,
		.label = label,
		.fd = fd,
		.pages = { .page_size = trace->page_size,
			   .long_size = trace->long_size },
		.swapper = trace->is_foreign ? swapper_open(trace) : NULL,
		.written = written,
		.time = trace->begin,
	};
	int err;

	input->options.work = input->options.work ?: "writing trace.dat";
	err = write_file(&writer);
	progress_end();
	buf_free(&writer.pages.buf);
	free(writer.streams.items);
	swapper_close(writer.swapper);
	written->bytes = writer.offset;
	if (!err && writer.too_large)
		warning("%llu events are larger than a page of %s, and are marked as lost there",
			writer.too_large, label);
	if (!err && writer.nr_trailing_losses)
		warning("%u CPUs have a loss with no event after it in %s; `ringtap info` shows it, and trace-cmd does not",
			writer.nr_trailing_losses, label);
	return err;
}

int dat_check(const struct write_options *options)
{
	return 0;
}
