// SPDX-License-Identifier: GPL-2.0-only
#include "codec/encode.h"
#include "format/dat/cpu_writer.h"
#include "model/event_reader.h"
#include "model/record_batch.h"
#include "model/swap.h"
#include "model/task_names.h"
#include "util/log.h"

#define WRITE_STEP (256 * KIB)

void cpu_writer_init(struct cpu_writer *writer)
{
	const struct trace *trace = &writer->input->trace;

	writer->pages.page_size = trace->page_size;
	writer->pages.long_size = trace->long_size;
	writer->swapper = trace->is_foreign ? swapper_open(trace) : NULL;
	writer->time = trace->begin;
}

/* Writes the finished pages, and moves the open page to the buffer's start. */
static int write_pages(struct cpu_writer *writer)
{
	struct page_writer *pages = &writer->pages;
	size_t kept = pages->used ? pages->page_size : 0;
	const struct buf finished = { pages->buf.data, pages->buf.size - kept };
	size_t at;

	for (at = 0; writer->swapper && at < finished.size;
	     at += pages->page_size)
		swap_page(writer->swapper, (u8 *)finished.data + at,
			  pages->page_size, TO_FOREIGN);

	if (dat_body_add_pages(writer->body, &finished))
		return -1;
	if (kept)
		memmove(pages->buf.data, pages->buf.data + pages->page, kept);
	pages->page = 0;
	buf_resize(&pages->buf, kept);

	return 0;
}

static void count_loss(struct cpu_writer *writer)
{
	writer->written->lost += writer->before.count;
	writer->written->gap |= writer->before.gap;
	writer->before = (struct loss){};
}

/* A record that is too large for a page is added to the loss before the next. */
static __always_inline int write_record(struct cpu_writer *writer, u64 ticks,
					u16 id, const u8 *record, size_t size)
{
	u8 *copy = page_writer_add(&writer->pages, ticks, record, size,
				   writer->before);

	if (likely(copy)) {
		store_u16(copy + RECORD_TYPE, id);
		if (unlikely(is_loss(writer->before)))
			count_loss(writer);
		writer->written->events++;
		if (writer->needs)
			dat_needs_add(writer->needs, id, record, size);
	} else {
		writer->before.count++;
		writer->too_large++;
	}
	return writer->pages.buf.size > WRITE_STEP ? write_pages(writer) : 0;
}

/* Writes the held record, if there is one. The loss after it is then due. */
static __always_inline int write_held(struct cpu_writer *writer)
{
	const u8 *record = (const u8 *)writer->held.data;

	if (writer->held.size && write_record(writer, writer->held_ticks,
					      load_u16(record + RECORD_TYPE),
					      record, writer->held.size))
		return -1;
	if (unlikely(is_loss(writer->after))) {
		loss_add(&writer->before, writer->after);
		writer->after = (struct loss){};
	}
	return 0;
}

static int write_events(struct cpu_writer *writer, struct event_reader *reader)
{
	const struct event *event;

	while ((event = event_reader_next(reader))) {
		if (event_is_loss(event)) {
			loss_add(&writer->after, event->loss);
			continue;
		}
		if (write_held(writer))
			return -1;
		writer->held_ticks = event->ticks;
		event_reader_take_record(reader, &writer->held);
	}
	writer->time = max_u64(writer->time, event_reader_end_ticks(reader));
	return reader->error;
}

static int merge_streams(struct cpu_writer *writer, u32 cpu)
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

/* Returns false if the record points outside itself, which the encoder refuses. */
static bool fits_format(const struct batch_record *record)
{
	const struct ringtap_plan *plan = record->class->plan;

	return !plan->has_variable ||
	       ringtap_event_room(plan, record->data, record->size);
}

static void hold(struct cpu_writer *writer, const struct batch_record *record)
{
	buf_resize(&writer->held, 0);
	buf_add(&writer->held, record->data, record->size);
	store_u16(writer->held.data + RECORD_TYPE, record->class_id);
	writer->held_ticks = record->ticks;
}

/* A batch does not last, so its last valid record is copied to be held. */
static int write_batch(struct cpu_writer *writer,
		       const struct record_batch *batch)
{
	const struct batch_record *record = batch->records, *last;
	size_t count = batch->count;

	loss_add(&writer->after, batch->loss);
	while (count && !fits_format(&record[count - 1]))
		count--;
	if (count) {
		if (write_held(writer))
			return -1;
		for (last = record + count - 1; record < last; record++) {
			if (unlikely(!fits_format(record))) {
				writer->before.count++;
				writer->nr_malformed++;
			} else if (write_record(writer, record->ticks,
						record->class_id, record->data,
						record->size)) {
				return -1;
			}
		}
		hold(writer, last);
	}
	writer->after.count += batch->count - count;
	writer->nr_malformed += batch->count - count;
	return 0;
}

static int copy_stream(struct cpu_writer *writer, struct packet_source *stream)
{
	bool *every_class __autofree = xzalloc(RINGTAP_EXTENDED_ID);
	struct record_batch *batch = record_batch_new(every_class);
	int ret;

	memset(every_class, true, RINGTAP_EXTENDED_ID);
	do {
		ret = record_batch_fill(batch, stream,
					&writer->input->trace.schema);
	} while (ret > 0 && !write_batch(writer, batch));
	record_batch_free(batch);
	return ret ? -1 : 0;
}

/* Returns the stream of @cpu if it is the only one and can be copied, or NULL. */
static struct packet_source *stream_to_copy(const struct cpu_writer *writer,
					    u32 cpu)
{
	struct packet_source **stream, *found = NULL;

	if (!writer->copies_records ||
	    writer->input->trace.texts[TEXT_MOVES].size)
		return NULL;
	vec_for_each(stream, &writer->streams) {
		if ((*stream)->cpu != cpu)
			continue;
		if (found || !(*stream)->next_records)
			return NULL;
		found = *stream;
	}
	return found;
}

static int write_cpu(struct cpu_writer *writer, u32 cpu)
{
	struct packet_source *stream = stream_to_copy(writer, cpu);

	buf_resize(&writer->held, 0);
	writer->held_ticks = 0;
	if (stream ? copy_stream(writer, stream) : merge_streams(writer, cpu))
		return -1;
	loss_add(&writer->before, writer->after);
	writer->after = (struct loss){};
	if (write_held(writer))
		return -1;

	writer->time = max_u64(writer->time, writer->held_ticks);
	writer->nr_trailing_losses += is_loss(writer->before);
	page_writer_add_loss(&writer->pages, writer->held_ticks ?: writer->time,
			     writer->before);
	count_loss(writer);
	return write_pages(writer);
}

/* Returns 0, or -1 after a message. */
int cpu_writer_add_instance(struct cpu_writer *writer, u32 instance)
{
	struct packet_source **stream;
	u32 cpu;

	writer->streams.count = 0;
	vec_for_each(stream, &writer->input->streams)
		if ((*stream)->instance == instance)
			vec_push(&writer->streams, *stream);
	for (cpu = 0; cpu < writer->input->trace.nr_cpus; cpu++)
		if (write_cpu(writer, cpu) ||
		    dat_body_end_cpu(writer->body, instance, cpu))
			return -1;
	return 0;
}

/* Warns about what the pages could not hold. */
void cpu_writer_warn(const struct cpu_writer *writer)
{
	if (writer->nr_malformed)
		warning("%llu events do not fit their format, and are marked as lost in %s",
			writer->nr_malformed, writer->body->label);
	if (writer->too_large)
		warning("%llu events are larger than a page of %s, and are marked as lost there",
			writer->too_large, writer->body->label);
	if (writer->nr_trailing_losses)
		warning("%u CPUs have a loss with no event after it in %s; `ringtap info` shows it, and trace-cmd does not",
			writer->nr_trailing_losses, writer->body->label);
}

void cpu_writer_free(struct cpu_writer *writer)
{
	buf_free(&writer->pages.buf);
	buf_free(&writer->held);
	free(writer->streams.items);
	swapper_close(writer->swapper);
}
