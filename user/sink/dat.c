// SPDX-License-Identifier: GPL-2.0-only
/* Writes a trace as a version 6 trace.dat, one CPU after the other. */
#include "sink/dat.h"
#include "sink/dat_header.h"
#include "sink/pager.h"
#include "util/io.h"
#include "util/log.h"

#define WRITE_STEP (512 * KIB)

struct dat_writer {
	struct input *input;
	const char *label;
	int fd;
	u64 offset;
	struct pager pager;
	u64 too_large;
};

static int write_data(struct dat_writer *writer, const struct buf *data)
{
	int err = write_all(writer->fd, data->data, data->size);

	if (err)
		return fail_with(err, "cannot write %s", writer->label);
	writer->offset += data->size;
	return 0;
}

/* Writes the finished pages, and moves the open one to the front. */
static int write_pages(struct dat_writer *writer)
{
	struct pager *pager = &writer->pager;
	size_t kept = pager->used ? pager->page_size : 0;
	const struct buf finished = { pager->pages.data,
				      pager->pages.size - kept };

	if (write_data(writer, &finished))
		return -1;
	if (kept)
		memmove(pager->pages.data, pager->pages.data + pager->page,
			kept);
	pager->page = 0;
	buf_resize(&pager->pages, kept);
	progress("writing trace.dat", writer->input->done, writer->input->size);
	return 0;
}

static struct loss loss_at_end(const struct merge *merge)
{
	const struct cursor *cursor;
	struct loss loss = {};

	vec_for_each(cursor, &merge->cursors)
		loss_add(&loss, cursor->loss);
	return loss;
}

static int write_events(struct dat_writer *writer, struct merge *merge)
{
	struct buf record __autobuf = {};
	struct loss loss = {};
	struct cursor *next;

	while ((next = merge_peek(merge))) {
		struct buf spare = record;
		u64 time = next->time;

		loss_add(&loss, next->loss);
		record = next->record;
		next->record = spare;
		if (merge_advance(merge))
			return -1;

		/* Readers show a mark only with an event after it. */
		if (!merge_peek(merge))
			loss_add(&loss, loss_at_end(merge));

		if (pager_add(&writer->pager, time, record.data, record.size,
			      loss)) {
			loss = (struct loss){};
		} else {
			loss.count++;
			writer->too_large++;
		}
		if (writer->pager.pages.size > WRITE_STEP &&
		    write_pages(writer))
			return -1;
	}
	pager_end_page(&writer->pager);
	return write_pages(writer);
}

static int write_cpu(struct dat_writer *writer, u32 cpu)
{
	struct merge merge = { .schema = &writer->input->trace.schema };
	struct packet_source **stream;
	int err;

	vec_for_each(stream, &writer->input->streams)
		if ((*stream)->cpu == cpu)
			merge_add(&merge, *stream);
	err = merge_fill(&merge) ?: write_events(writer, &merge);
	merge_free(&merge);
	return err;
}

/* @fd is an empty file, which messages call @label. */
int dat_write(struct input *input, int fd, const char *label)
{
	const struct trace *trace = &input->trace;
	struct dat_writer writer = {
		.input = input,
		.label = label,
		.fd = fd,
		.pager = { .page_size = trace->page_size,
			   .long_size = trace->long_size },
	};
	struct buf header __autobuf = {}, table __autobuf = {};
	size_t table_offset = dat_header_print(&header, trace);
	int err = write_data(&writer, &header);
	u32 cpu;

	for (cpu = 0; !err && table_offset && cpu < trace->nr_cpus; cpu++) {
		u64 place[2] = { writer.offset };

		err = write_cpu(&writer, cpu);
		place[1] = writer.offset - place[0];
		buf_add(&table, place, sizeof(place));
	}
	buf_free(&writer.pager.pages);
	progress_end();
	if (err)
		return -1;

	if (writer.too_large)
		warning("%llu events are larger than a page of %s, and are marked as lost there",
			writer.too_large, label);
	err = pwrite_all(fd, table.data, table.size, table_offset);
	return err ? fail_with(err, "cannot write %s", label) : 0;
}
