// SPDX-License-Identifier: GPL-2.0-only
/*
 * The ring lane: drains an ftrace ring buffer into packets. It runs in the
 * reader's RINGTAP_IOC_SYNC, so it needs no thread of its own.
 */
#include <linux/delay.h>
#include <linux/percpu.h>

#include "compat/events.h"
#include "compat/read_page.h"
#include "ring.h"

/**
 * struct ringtap_ring_cpu - the ring lane's state for one CPU
 * @stream: the stream that receives the packets
 * @spare: the page that is swapped into the ring in exchange for a full page
 * @spare_size: size of @spare in bytes
 * @page: read position in @spare. Records are left here when relay is full.
 * @buffer: the ring buffer that was drained last
 * @counted: the ring's counters, as far as @stream has accounted for them
 *
 * @stream.lock protects all members.
 */
struct ringtap_ring_cpu {
	struct ringtap_stream stream;
	void *spare;
	size_t spare_size;
	struct ringtap_page page;
	struct trace_buffer *buffer;
	struct ringtap_ring_counters counted;
};

/*
 * Allocates the spare page, and replaces it if the ring's sub-buffer size has
 * changed. With a spare page that is too small, a full ring would read as
 * empty.
 */
static int prepare_spare(struct ringtap_ring_cpu *rc,
			 struct trace_buffer *buffer)
{
	size_t size = compat_subbuf_size(buffer);
	void *spare;

	if (rc->spare && rc->spare_size == size)
		return 0;

	spare = compat_alloc_read_page(buffer, rc->stream.cpu);
	if (IS_ERR(spare))
		return PTR_ERR(spare);
	if (rc->spare)
		ring_buffer_free_read_page(buffer, rc->stream.cpu, rc->spare);
	rc->spare = spare;
	rc->spare_size = size;
	return 0;
}

static void mark_gap(struct ringtap_stream *stream)
{
	ringtap_stream_end_packet(stream);
	stream->writer.gap = true;
}

static struct ringtap_ring_counters read_counters(struct trace_buffer *buffer,
						  int cpu)
{
	return (struct ringtap_ring_counters){
		.overrun = ring_buffer_overrun_cpu(buffer, cpu),
		.dropped = ring_buffer_dropped_events_cpu(buffer, cpu) +
			   ring_buffer_commit_overrun_cpu(buffer, cpu),
		.read = ring_buffer_read_events_cpu(buffer, cpu),
	};
}

static void reset_counted(struct ringtap_ring_cpu *rc)
{
	rc->counted = read_counters(rc->buffer, rc->stream.cpu);
	rc->counted.taken = rc->counted.read;
}

/*
 * An ftrace snapshot swaps the instance's buffer for another one. The records
 * that were unread in the old buffer are lost, and their number is unknown.
 */
static void handle_buffer_swap(struct ringtap_ring *ring,
			       struct ringtap_ring_cpu *rc,
			       struct trace_buffer *buffer)
{
	if (rc->buffer == buffer)
		return;
	mark_gap(&rc->stream);
	WRITE_ONCE(ring->has_swapped, true);
	rc->buffer = buffer;
	reset_counted(rc);
}

/*
 * Adds the events that the ring lost before @page to the stream's count. @page
 * is NULL if the ring is empty. A loss ends the open packet, so that the header
 * of the next packet shows where the loss happened.
 */
static void count_loss(struct ringtap_ring_cpu *rc, struct trace_buffer *buffer,
		       const struct ringtap_page *page)
{
	const struct ringtap_ring_counters now = read_counters(buffer,
							       rc->stream.cpu);
	u64 lost;

	if (ringtap_count_ring_loss(&rc->counted, &now, page, &lost))
		mark_gap(&rc->stream);
	if (!page || !page->pos)
		lost += ringtap_count_stolen(&rc->counted);
	if (lost) {
		ringtap_stream_end_packet(&rc->stream);
		rc->stream.writer.lost += lost;
	}
}

/*
 * Encodes the rest of @rc->page. Returns false if the relay buffer is full. The
 * remaining records then stay in @rc->page for the next call.
 */
static bool transcode_page(struct ringtap_ring *ring,
			   struct ringtap_ring_cpu *rc)
{
	u64 time;

	while (!ringtap_transcode(&rc->stream.writer, &rc->page,
				  ring->events.selection, &time))
		if (!ringtap_stream_next_packet(&rc->stream, time))
			return false;

	if (rc->page.damaged)
		mark_gap(&rc->stream);
	rc->page.damaged = false;
	rc->counted.taken += rc->page.nr_taken;
	rc->page.nr_taken = 0;
	return true;
}

/*
 * Encodes pages until the ring is empty or a page ends after the timestamp
 * @until. That limit keeps a busy ring from blocking the caller for ever.
 * Returns 0, RINGTAP_STREAM_MORE if the relay buffer is full, or a negative
 * errno.
 */
static int drain(struct ringtap_ring *ring, struct ringtap_ring_cpu *rc,
		 bool flush, u64 until)
{
	struct trace_buffer *buffer = ringtap_instance_buffer(ring->instance);
	int err;

	if (!transcode_page(ring, rc))
		return RINGTAP_STREAM_MORE;
	err = prepare_spare(rc, buffer);
	if (err)
		return err;

	handle_buffer_swap(ring, rc, buffer);
	/*
	 * Check whether the ring was cleared before reading from it. Clearing
	 * resets the read counter, and our own reads could raise it past its
	 * old value again, which would hide the reset.
	 */
	count_loss(rc, buffer, &(struct ringtap_page){});
	do {
		if (compat_read_page(buffer, &rc->spare, rc->spare_size,
				     rc->stream.cpu, !flush) < 0) {
			count_loss(rc, buffer, NULL);
			break;
		}
		ringtap_page_load(&rc->page, compat_read_page_data(rc->spare),
				  rc->spare_size, sizeof(long));
		count_loss(rc, buffer, &rc->page);
		if (!transcode_page(ring, rc))
			return RINGTAP_STREAM_MORE;
		cond_resched();
	} while (rc->page.time <= until);

	if (flush)
		ringtap_stream_end_packet(&rc->stream);
	return 0;
}

static int fill_until(struct ringtap_stream *stream, bool flush, u64 until)
{
	struct ringtap_ring *ring = container_of(stream->lane,
						 struct ringtap_ring, lane);
	int ret;

	lockdep_assert_held(&stream->lock);

	down_read(&ring->events.lock);
	ret = drain(ring, container_of(stream, struct ringtap_ring_cpu, stream),
		    flush, until);
	up_read(&ring->events.lock);
	return ret;
}

static u64 ring_time(const struct ringtap_ring *ring)
{
	return compat_time_stamp(ringtap_instance_buffer(ring->instance));
}

static int fill(struct ringtap_stream *stream, bool flush)
{
	struct ringtap_ring *ring = container_of(stream->lane,
						 struct ringtap_ring, lane);

	return fill_until(stream, flush,
			  READ_ONCE(ring->stopped) ? U64_MAX : ring_time(ring));
}

/*
 * Encodes all records that are in the ring now, on every CPU. When a relay
 * buffer is full, this sleeps until the recorder releases packets. Returns false
 * on an error, or if a relay buffer is still full after @timeout jiffies.
 */
bool ringtap_ring_drain_all(struct ringtap_ring *ring, unsigned long timeout)
{
	unsigned long deadline = jiffies + timeout;
	u64 until = ring_time(ring);
	unsigned int cpu;
	int ret;

	for_each_possible_cpu(cpu) {
		struct ringtap_stream *stream = per_cpu_ptr(ring->lane.streams,
							    cpu);

		if (!ringtap_stream_has_buffer(stream))
			continue;
		for (;;) {
			mutex_lock(&stream->lock);
			ret = fill_until(stream, true, until);
			mutex_unlock(&stream->lock);
			if (!ret)
				break;
			if (ret < 0 || time_after(jiffies, deadline))
				return false;
			usleep_range(1000, 2000);
		}
	}
	return true;
}

/*
 * On each CPU, drops the records that were read from the ring but are not
 * encoded yet, and marks a gap in the stream.
 */
void ringtap_ring_discard_pages(struct ringtap_ring *ring)
{
	unsigned int cpu;

	for_each_possible_cpu(cpu) {
		struct ringtap_ring_cpu *rc = per_cpu_ptr(ring->cpus, cpu);

		mutex_lock(&rc->stream.lock);
		rc->page.pos = rc->page.end;
		mark_gap(&rc->stream);
		mutex_unlock(&rc->stream.lock);
	}
}

int ringtap_ring_allocate(struct ringtap_ring *ring,
			  const struct ringtap_buffers *buffers)
{
	unsigned int cpu;

	/* Nothing drains the ring until the lane has its buffers. */
	if (ring->lane.chan)
		return -EBUSY;
	for_each_possible_cpu(cpu)
		reset_counted(per_cpu_ptr(ring->cpus, cpu));
	return ringtap_lane_allocate(&ring->lane, buffers);
}

/*
 * Enlarges each CPU's ring to @size bytes. A write to buffer_size_kb would
 * disable the ring meanwhile, and lose events without counting them. That file
 * keeps showing the old size. Shrinking is refused, because it discards events.
 */
int ringtap_ring_grow(struct ringtap_ring *ring, unsigned long size)
{
	struct trace_buffer *buffer = ringtap_instance_buffer(ring->instance);
	unsigned int cpu;

	for_each_possible_cpu(cpu)
		if (size < ring_buffer_size(buffer, cpu))
			return -EINVAL;
	return ring_buffer_resize(buffer, size, RING_BUFFER_ALL_CPUS);
}

/*
 * Returns how many events all readers have consumed from the ring, on all CPUs,
 * since the ring was last cleared.
 */
unsigned long ringtap_ring_count_read(const struct ringtap_ring *ring)
{
	struct trace_buffer *buffer = ringtap_instance_buffer(ring->instance);
	unsigned long count = 0;
	unsigned int cpu;

	for_each_possible_cpu(cpu)
		count += ring_buffer_read_events_cpu(buffer, cpu);
	return count;
}

void ringtap_ring_start(struct ringtap_ring *ring)
{
	if (ring->stopped)
		ring_buffer_record_enable(ring->stopped);
	WRITE_ONCE(ring->stopped, NULL);
}

/*
 * Disables writing to the ring. Clearing tracing_on would not be enough,
 * because a traceon trigger could set it again.
 */
void ringtap_ring_stop(struct ringtap_ring *ring)
{
	struct trace_buffer *buffer = ringtap_instance_buffer(ring->instance);

	ring_buffer_record_disable(buffer);
	WRITE_ONCE(ring->stopped, buffer);
}

int ringtap_ring_init(struct ringtap_ring *ring,
		      const struct ringtap_instance *instance, const u8 *uuid)
{
	unsigned int cpu;
	int err;

	err = ringtap_event_table_init(&ring->events);
	if (err)
		return err;
	ring->cpus = alloc_percpu(struct ringtap_ring_cpu);
	if (!ring->cpus) {
		ringtap_event_table_destroy(&ring->events);
		return -ENOMEM;
	}

	for_each_possible_cpu(cpu)
		per_cpu_ptr(ring->cpus, cpu)->buffer =
			ringtap_instance_buffer(instance);
	ring->instance = instance;
	ringtap_lane_init(&ring->lane, &ring->cpus->stream, RINGTAP_LANE_RING,
			  uuid);
	ring->lane.fill = fill;
	return 0;
}

void ringtap_ring_destroy(struct ringtap_ring *ring)
{
	struct trace_buffer *buffer = ringtap_instance_buffer(ring->instance);
	unsigned int cpu;

	/* Enable the ring again, because the instance may have other users. */
	ringtap_ring_start(ring);
	for_each_possible_cpu(cpu) {
		void *spare = per_cpu_ptr(ring->cpus, cpu)->spare;

		if (spare)
			ring_buffer_free_read_page(buffer, cpu, spare);
	}
	ringtap_lane_free(&ring->lane);
	free_percpu(ring->cpus);
	ringtap_event_table_destroy(&ring->events);
}
