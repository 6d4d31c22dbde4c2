// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>

#include "format/dat/body.h"
#include "util/io.h"
#include "util/log.h"

/* Readers keep a chunk for each CPU in memory, and damage costs a whole chunk. */
#define CHUNK_SIZE (128 * KIB)
#define MOVE_STEP (256 * KIB)

/* @offset counts from the start of the file. */
int dat_body_write_at(struct dat_body *body, const struct buf *data, u64 offset)
{
	int err = pwrite_all(body->fd, data->data, data->size, offset);

	return err ? fail_with(err, "cannot write %s", body->label) : 0;
}

static const struct buf *compress_pages(struct dat_body *body,
					const struct buf *pages)
{
	size_t step = max_u64(CHUNK_SIZE, body->page_size), at;

	buf_resize(&body->chunks.buf, 0);
	/* dat_body_end_cpu() fills in the number of chunks. */
	if (!body->nr_chunks)
		dat_put_number(&body->chunks, 0, sizeof(u32));
	for (at = 0; at < pages->size; at += step, body->nr_chunks++)
		dat_compressor_put_block(&body->compressor, BLOCK_OF_PAGES,
					 &body->chunks, pages->data + at,
					 min_u64(step, pages->size - at));
	return &body->chunks.buf;
}

/* Appends whole pages to the current CPU. */
int dat_body_add_pages(struct dat_body *body, const struct buf *pages)
{
	struct dat_layout *layout = &body->layout;

	if (!pages->size)
		return 0;
	if (!body->cpu.size)
		body->cpu.offset = layout->size = round_up(layout->size,
							   body->page_size);
	if (body->compressor.algorithm != DAT_PLAIN)
		pages = compress_pages(body, pages);
	if (dat_body_write_at(body, pages, layout->start + layout->size))
		return -1;
	layout->size += pages->size;
	body->cpu.size += pages->size;
	return 0;
}

/* Gives the pages since the previous call to @cpu of @instance. */
int dat_body_end_cpu(struct dat_body *body, u32 instance, u32 cpu)
{
	struct cpu_place place = { cpu, body->cpu.offset, body->cpu.size };

	body->cpu.size = 0;
	if (place.size)
		vec_push(&body->layout.instances[instance].cpus, place);
	if (!body->nr_chunks)
		return 0;
	buf_resize(&body->chunks.buf, 0);
	dat_put_number(&body->chunks, body->nr_chunks, sizeof(u32));
	body->nr_chunks = 0;
	return dat_body_write_at(body, &body->chunks.buf,
				 body->layout.start + place.offset);
}

/* Copies in the direction in which no byte is overwritten before it is read. */
static int copy_within(int fd, u64 from, u64 to, u64 size)
{
	char *data __autofree = xzalloc(MOVE_STEP);
	u64 done, step;
	int err = 0;

	for (done = 0; !err && from != to && done < size; done += step) {
		u64 at;

		step = min_u64(MOVE_STEP, size - done);
		at = to < from ? done : size - done - step;
		err = pread_all(fd, data, step, from + at) ?:
			      pwrite_all(fd, data, step, to + at);
	}
	return err;
}

static int set_size(int fd, u64 size)
{
	return ftruncate(fd, (off_t)size) ? -errno : 0;
}

/* Moves the finished body to the file offset @start, and ends the file after it. */
int dat_body_move(struct dat_body *body, u64 start)
{
	struct dat_layout *layout = &body->layout;
	int err = 0;

	/* The body may end with room for a head that is not written yet. */
	if (layout->size)
		err = set_size(body->fd, layout->start + layout->size) ?:
			      copy_within(body->fd, layout->start, start,
					  layout->size);
	err = err ?: set_size(body->fd, start + layout->size);
	layout->start = start;
	return err ? fail_with(err, "cannot write %s", body->label) : 0;
}
