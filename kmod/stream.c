// SPDX-License-Identifier: GPL-2.0-only
/* Passes packets from one writer to one reader through a relay buffer. */
#include <linux/cpu.h>
#include <linux/mm.h>
#include <linux/slab.h>

#include "stream.h"

/*
 * The channel has no debugfs files, because lockdown forbids mmap() on them.
 * Return a dummy pointer: relay never dereferences it, but would treat NULL as
 * a failure, and that would keep a CPU from coming online.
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

/* Not const, because relay before Linux 5.11 writes default callbacks here. */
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

/*
 * Opens the relay channel, or returns NULL if there is not enough memory. The
 * memory is checked first, because relay_open() would invoke the OOM killer
 * instead of failing.
 */
static struct rchan *open_channel(struct ringtap_lane *lane,
				  const struct ringtap_buffers *buffers)
{
	/* Keeps two recordings from counting on the same free memory. */
	static DEFINE_MUTEX(memory_lock);
	u64 size = (u64)buffers->subbuf_size * buffers->nr_subbufs;
	struct rchan *chan = NULL;

	mutex_lock(&memory_lock);
	/*
	 * Block CPU hotplug: relay would miss a CPU that is just coming online.
	 */
	cpus_read_lock();
	/*
	 * Count offline CPUs too. Relay allocates their buffers when they come
	 * online, and the memory is not checked then.
	 */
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
	/*
	 * The channel and the lane's settings must be visible before lane->chan
	 * is. A module notifier drains the lane without the recording's lock,
	 * and could otherwise write packets through an uninitialised channel or
	 * with a sub-buffer size of 0. Pairs with the acquire in
	 * ringtap_stream_buffer().
	 */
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
	/* ringtap_wakeup_sync() leaves this grace period to its caller. */
	if (IS_ENABLED(CONFIG_PREEMPT_RT))
		synchronize_rcu();
	relay_close(lane->chan);
}

/*
 * Returns the stream's relay buffer, or NULL if the lane has no buffers yet or
 * the CPU has not been online since they were allocated. Relay keeps a buffer
 * until the channel is closed, even if its CPU goes offline.
 */
struct rchan_buf *ringtap_stream_buffer(const struct ringtap_stream *stream)
{
	/*
	 * Loads from the channel and the lane must not pass this load, or they
	 * could return uninitialised values. Pairs with the release in
	 * ringtap_lane_allocate().
	 */
	struct rchan *chan = smp_load_acquire(&stream->lane->chan);

	return chan ? READ_ONCE(*per_cpu_ptr(chan->buf, stream->cpu)) : NULL;
}

/*
 * Call this before the first use of another CPU's buffer. When a CPU comes
 * online, relay publishes its buffer without a barrier. Taking the hotplug lock
 * ensures that the buffer is seen fully initialised. Context: may sleep.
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
	/* In overwrite mode, consume one sub-buffer, so relay is never full. */
	if (stream->lane->overwrites)
		relay_subbufs_consumed(buf->chan, buf->cpu, 1);
	/*
	 * The packet's header and events must be visible before relay
	 * increments subbufs_produced, or the reader could consume an
	 * incomplete packet. Pairs with the acquire in ready_packets().
	 */
	smp_wmb();
	switch_subbuf(stream, buf);
	/*
	 * ringtap_wakeup_send() needs a full barrier after the store to
	 * subbufs_produced, or the reader could miss both the packet and the
	 * wake-up. relay_switch_subbuf() contains that barrier, which pairs
	 * with the one in ringtap_wakeup_poll().
	 */
	ringtap_wakeup_send(&stream->wakeup);
}

/*
 * Finishes the open packet, if any, and passes it to the reader. Only the
 * stream's current writer may call this. It takes no lock and defers the
 * wake-up to irq_work, so it is safe in any context.
 */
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
 * @time: timestamp of the first event for the new packet
 *
 * Context: any, but only the stream's current writer may call this.
 * Return: false if the stream has no buffer, or if no sub-buffer is free.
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

	/*
	 * The stores to the sub-buffer must not pass the load of
	 * subbufs_consumed in relay_buf_full(), or they could overwrite a
	 * packet that the reader is still using. The control dependency on that
	 * load orders them. Pairs with the smp_mb() in release_packets().
	 */
	((struct ringtap_subbuf *)buf->data)->nr_earlier = stream->nr_finished;
	ringtap_writer_open(&stream->writer, buf->data, time);
	return true;
}

static size_t ready_packets(const struct ringtap_stream *stream,
			    const struct rchan_buf *buf)
{
	/*
	 * The reader's loads from a packet must not pass this load of the
	 * count, or they could return an incomplete packet. Pairs with the
	 * smp_wmb() in publish_packet().
	 */
	return smp_load_acquire(&buf->subbufs_produced) - stream->released;
}

/*
 * Returns @count sub-buffers to the writer. The result is
 * RINGTAP_STREAM_OVERWRITTEN if the writer has already reused the oldest of the
 * reader's sub-buffers, and 0 otherwise.
 */
static u32 release_packets(struct ringtap_stream *stream, struct rchan_buf *buf,
			   size_t count)
{
	size_t room = buf->chan->n_subbufs - 1, ready;

	/*
	 * The reader's loads from its mapping must complete before the code
	 * below.
	 *
	 * Without overwriting, they must not pass the store to
	 * subbufs_consumed, or the writer could refill a packet that is still
	 * being read. Pairs with the control dependency in
	 * ringtap_stream_next_packet().
	 *
	 * With overwriting, they must not pass the load of subbufs_produced, or
	 * an overwritten packet could be accepted as valid. Pairs with the
	 * smp_mb() that relay_switch_subbuf() has after it increments that
	 * count.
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
 * Returns how many bytes of complete events the open packet in sub-buffer
 * @index holds, without stopping the writer. The result is 0 if the writer is
 * in another sub-buffer. The writer can return to an unreleased sub-buffer only
 * by overwriting it, and the next RINGTAP_IOC_SYNC reports that.
 */
static u32 committed_bytes(struct ringtap_stream *stream,
			   const struct rchan_buf *buf, u32 index)
{
	const u8 *subbuf = buf->start + index * buf->chan->subbuf_size;
	const u8 *events = subbuf + sizeof(struct ringtap_subbuf);
	/*
	 * Later loads must not pass this load of pos. Otherwise the reader
	 * could see incomplete events below pos, or miss a packet that was just
	 * closed because it read an old subbufs_produced. Pairs with the
	 * releases of pos in codec/writer.c, codec/writer.h and
	 * codec/transcode.c.
	 */
	const u8 *pos = smp_load_acquire(&stream->writer.pos);

	if (pos < events || pos > subbuf + buf->chan->subbuf_size)
		return 0;
	return pos - events;
}

/*
 * Reads a counter that the writer may be updating. A 32-bit CPU loads the two
 * halves separately, so repeat until two reads agree.
 */
static u64 read_counter(const u64 *counter)
{
	u64 value;

	do
		value = READ_ONCE(*counter);
	while (BITS_PER_LONG < 64 && value != READ_ONCE(*counter));
	return value;
}

/* Handles RINGTAP_IOC_SYNC. The stream must have its relay buffer. */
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
