// SPDX-License-Identifier: GPL-2.0-only
/* Hands packets from one writer to one reader through a relay buffer. */
#include <linux/cpu.h>
#include <linux/mm.h>
#include <linux/slab.h>

#include "stream.h"

/*
 * The channel has no files, as lockdown bars mmap() on debugfs. Relay only
 * tests this result for failure, which would keep a CPU from coming online.
 */
static struct dentry *create_no_file(const char *name, struct dentry *parent,
				     umode_t mode, struct rchan_buf *buf,
				     int *is_global)
{
	return ZERO_SIZE_PTR;
}

static int remove_no_file(struct dentry *dentry)
{
	return 0;
}

/* This is not const, as relay before 5.11 writes its defaults into it. */
static struct rchan_callbacks relay_callbacks = {
	.create_buf_file = create_no_file,
	.remove_buf_file = remove_no_file,
};

void ringtap_lane_init(struct ringtap_lane *lane,
		       struct ringtap_stream __percpu *streams, u32 id,
		       const u8 *uuid)
{
	unsigned int cpu;

	lane->id = id;
	lane->streams = streams;
	for_each_possible_cpu(cpu) {
		struct ringtap_stream *stream = per_cpu_ptr(streams, cpu);

		ringtap_writer_init(&stream->writer, uuid, id, cpu);
		stream->lane = lane;
		stream->cpu = cpu;
		mutex_init(&stream->lock);
		ringtap_wakeup_init(&stream->wakeup);
	}
}

/* Relay would sooner call the OOM killer than fail. */
static struct rchan *open_channel(struct ringtap_lane *lane,
				  const struct ringtap_buffers *buffers)
{
	/* Two recordings must not both count on the same free memory. */
	static DEFINE_MUTEX(memory_lock);
	u64 size = (u64)buffers->subbuf_size * buffers->nr_subbufs;
	struct rchan *chan = NULL;

	mutex_lock(&memory_lock);
	/* Relay would miss a CPU that is half way online. */
	cpus_read_lock();
	/* A CPU that is offline gets its buffer later, with no such test. */
	if (size <= INT_MAX && (size >> PAGE_SHIFT) * num_present_cpus() <=
				       si_mem_available() / 10 * 9)
		chan = relay_open(NULL, NULL, buffers->subbuf_size,
				  buffers->nr_subbufs, &relay_callbacks, lane);
	cpus_read_unlock();
	mutex_unlock(&memory_lock);
	return chan;
}

int ringtap_lane_allocate(struct ringtap_lane *lane,
			  const struct ringtap_buffers *buffers)
{
	struct rchan *chan;
	unsigned int cpu;

	if (lane->chan)
		return -EBUSY;

	chan = open_channel(lane, buffers);
	if (!chan)
		return -ENOMEM;

	for_each_possible_cpu(cpu)
		per_cpu_ptr(lane->streams, cpu)->writer.subbuf_size =
			buffers->subbuf_size;
	lane->overwrites = buffers->flags & RINGTAP_BUFFERS_OVERWRITE;
	/* A module that goes may look at once. Pairs with ringtap_stream_buffer(). */
	smp_store_release(&lane->chan, chan);
	return 0;
}

void ringtap_lane_free(struct ringtap_lane *lane)
{
	unsigned int cpu;

	if (!lane->chan)
		return;
	for_each_possible_cpu(cpu)
		ringtap_wakeup_sync(&per_cpu_ptr(lane->streams, cpu)->wakeup);
	if (IS_ENABLED(CONFIG_PREEMPT_RT))
		synchronize_rcu();
	relay_close(lane->chan);
}

/* NULL until the CPU first comes online. Relay then keeps it to the end. */
struct rchan_buf *ringtap_stream_buffer(const struct ringtap_stream *stream)
{
	/* Pairs with the release in ringtap_lane_allocate(). */
	struct rchan *chan = smp_load_acquire(&stream->lane->chan);

	return chan ? READ_ONCE(*per_cpu_ptr(chan->buf, stream->cpu)) : NULL;
}

/*
 * Relay publishes a new CPU's buffer with no barrier, so another CPU asks this
 * before it first looks at the buffer. Context: may sleep.
 */
bool ringtap_stream_has_buffer(const struct ringtap_stream *stream)
{
	bool has_buffer;

	cpus_read_lock();
	has_buffer = ringtap_stream_buffer(stream);
	cpus_read_unlock();
	return has_buffer;
}

static void switch_subbuf(struct ringtap_stream *stream, struct rchan_buf *buf)
{
	stream->buffer_full =
		!relay_switch_subbuf(buf, sizeof(struct ringtap_subbuf));
}

static void publish_packet(struct ringtap_stream *stream, size_t used)
{
	struct rchan_buf *buf = ringtap_stream_buffer(stream);

	buf->offset = used;
	stream->nr_finished += stream->writer.nr_events;
	stream->writer.nr_events = 0;
	/* Relay then never finds the buffer full. */
	if (stream->lane->overwrites)
		relay_subbufs_consumed(buf->chan, buf->cpu, 1);
	/* Relay counts the packet next. Pairs with ready_packets(). */
	smp_wmb();
	switch_subbuf(stream, buf);
	/* Relay has a full barrier after its count. */
	ringtap_wakeup_send(&stream->wakeup);
}

/* Context: the stream's writer. Takes no lock and wakes nobody directly. */
void ringtap_stream_end_packet(struct ringtap_stream *stream)
{
	size_t used = ringtap_writer_finish(&stream->writer);

	if (used)
		publish_packet(stream, used);
	ringtap_writer_close(&stream->writer);
}

/**
 * ringtap_stream_next_packet() - end the open packet and open another
 * @stream: the stream
 * @time: time of the event that needs it
 *
 * Context: as ringtap_stream_end_packet().
 * Return: false if the reader holds every sub-buffer.
 */
bool ringtap_stream_next_packet(struct ringtap_stream *stream, u64 time)
{
	struct rchan_buf *buf = ringtap_stream_buffer(stream);

	if (!buf)
		return false;

	ringtap_stream_end_packet(stream);
	if (stream->buffer_full && !relay_buf_full(buf))
		switch_subbuf(stream, buf);
	if (stream->buffer_full)
		return false;

	/* The stores below depend on that test. Pairs with release_packets(). */
	((struct ringtap_subbuf *)buf->data)->nr_earlier = stream->nr_finished;
	ringtap_writer_open(&stream->writer, buf->data, time);
	return true;
}

static size_t ready_packets(const struct ringtap_stream *stream,
			    const struct rchan_buf *buf)
{
	/* Pairs with the barrier in publish_packet(). */
	return smp_load_acquire(&buf->subbufs_produced) - stream->released;
}

/* Returns RINGTAP_STREAM_OVERWRITTEN or 0. */
static u32 release_packets(struct ringtap_stream *stream, struct rchan_buf *buf,
			   size_t count)
{
	size_t room = buf->chan->n_subbufs - 1, ready;

	/*
	 * The reader's loads come first. Pairs with ringtap_stream_next_packet(),
	 * and for a writer that overwrites, with relay's barrier after its count.
	 */
	smp_mb();
	if (!stream->lane->overwrites) {
		stream->released += count;
		relay_subbufs_consumed(buf->chan, buf->cpu, count);
		return 0;
	}

	ready = ready_packets(stream, buf);
	stream->released += ready > room ? max(ready - room, count) : count;
	return ready > room ? RINGTAP_STREAM_OVERWRITTEN : 0;
}

/*
 * How much of the open packet is final, found without disturbing its writer.
 * That may have moved on, but comes back to a sub-buffer not released only by
 * overwriting, which the next request reports.
 */
static u32 committed_bytes(struct ringtap_stream *stream,
			   const struct rchan_buf *buf, u32 index)
{
	const u8 *subbuf = buf->start + index * buf->chan->subbuf_size;
	const u8 *events = subbuf + sizeof(struct ringtap_subbuf);
	/* Pairs with the releases in codec/writer.[ch]. */
	const u8 *pos = smp_load_acquire(&stream->writer.pos);

	if (pos < events || pos > subbuf + buf->chan->subbuf_size)
		return 0;
	return pos - events;
}

/* On 32 bits, the writer may change a counter between the loads of its halves. */
static u64 read_counter(const u64 *counter)
{
	u64 value;

	do
		value = READ_ONCE(*counter);
	while (BITS_PER_LONG < 64 && value != READ_ONCE(*counter));
	return value;
}

/* Serves RINGTAP_IOC_SYNC on a stream that has its buffer. */
int ringtap_stream_sync(struct ringtap_stream *stream, struct ringtap_sync *sync)
{
	struct rchan_buf *buf = ringtap_stream_buffer(stream);
	bool flush = sync->flags & RINGTAP_SYNC_FLUSH;
	int ret = 0;

	if (mutex_lock_killable(&stream->lock))
		return -EINTR;

	if (sync->release > ready_packets(stream, buf)) {
		ret = -EINVAL;
		goto unlock;
	}
	sync->state = release_packets(stream, buf, sync->release);

	if (stream->lane->fill)
		ret = stream->lane->fill(stream, flush);
	if (ret < 0)
		goto unlock;

	sync->state |= ret |
		       (READ_ONCE(stream->writer.gap) ? RINGTAP_STREAM_GAP : 0);
	sync->first = stream->released % buf->chan->n_subbufs;
	sync->committed = flush ? committed_bytes(stream, buf, sync->first) : 0;
	sync->ready = ready_packets(stream, buf);
	if (sync->ready)
		sync->committed = 0;
	sync->written = read_counter(&stream->nr_finished) +
			READ_ONCE(stream->writer.nr_events);
	sync->lost = read_counter(&stream->writer.lost);
	sync->unencodable = read_counter(&stream->writer.unencodable);
	sync->steps_back = read_counter(&stream->writer.steps_back);
	ret = 0;
unlock:
	mutex_unlock(&stream->lock);
	return ret;
}
