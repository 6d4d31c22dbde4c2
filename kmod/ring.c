// SPDX-License-Identifier: GPL-2.0-only
/*
 * The ring lane: drains an ftrace ring buffer into packets. It runs in the
 * reader's RINGTAP_IOC_SYNC, so it needs no thread of its own.
 */
#include <linux/delay.h>
#include <linux/module.h>
#include <linux/slab.h>
#include <linux/vmalloc.h>

#include "compat/events.h"
#include "compat/read_page.h"
#include "ring.h"

/* How long a stalled recorder may hold up the unloading of a module. */
#define RETIRE_TIMEOUT (2 * HZ)

/**
 * struct ringtap_ring_cpu - all under @stream's lock
 * @stream: where the packets go
 * @spare: the page that is swapped into the ring for a full one
 * @spare_size: its size
 * @page: what is left of @spare to encode, when relay ran out of room
 * @buffer: the one that was drained last
 * @counted: its losses that @stream knows of
 */
struct ringtap_ring_cpu {
	struct ringtap_stream stream;
	void *spare;
	size_t spare_size;
	struct ringtap_page page;
	struct trace_buffer *buffer;
	struct ringtap_ring_counters counted;
};

/* A spare page that is too small would make a full ring look empty. */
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

static void count_from_now(struct ringtap_ring_cpu *rc)
{
	rc->counted = read_counters(rc->buffer, rc->stream.cpu);
	rc->counted.taken = rc->counted.read;
}

/* A snapshot takes the buffer away, with whatever was unread in it. */
static void follow_snapshot(struct ringtap_ring *ring,
			    struct ringtap_ring_cpu *rc,
			    struct trace_buffer *buffer)
{
	if (rc->buffer == buffer)
		return;
	mark_gap(&rc->stream);
	WRITE_ONCE(ring->has_swapped, true);
	rc->buffer = buffer;
	count_from_now(rc);
}

/* A loss ends the packet, so that the next one says where it happened. */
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

/* Returns false if relay is full. The rest then waits in @rc->page. */
static bool transcode_page(struct ringtap_ring *ring,
			   struct ringtap_ring_cpu *rc)
{
	u64 time;

	while (!ringtap_transcode(&rc->stream.writer, &rc->page,
				  ring->selection, &time))
		if (!ringtap_stream_next_packet(&rc->stream, time))
			return false;

	if (rc->page.damaged)
		mark_gap(&rc->stream);
	rc->page.damaged = false;
	rc->counted.taken += rc->page.nr_taken;
	rc->page.nr_taken = 0;
	return true;
}

/* Drains up to the time @until, so that a busy ring cannot hold the caller. */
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

	follow_snapshot(ring, rc, buffer);
	/* Reading could raise a counter that was cleared past its old value. */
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

	down_read(&ring->selection_lock);
	ret = drain(ring, container_of(stream, struct ringtap_ring_cpu, stream),
		    flush, until);
	up_read(&ring->selection_lock);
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

/* For a caller that is not the reader, and so has to wait for it. */
static bool drain_all_cpus(struct ringtap_ring *ring)
{
	unsigned long deadline = jiffies + RETIRE_TIMEOUT;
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

static bool has_events_of(struct ringtap_ring *ring, const struct module *mod)
{
	unsigned int i;

	for (i = 0; i < mod->num_trace_events; i++)
		if (xa_load(&ring->module_files,
			    mod->trace_events[i]->event.type))
			return true;
	return false;
}

/**
 * ringtap_ring_retire_module() - forget the events of a module that is going
 * @ring: the lane
 * @mod: has run its exit function, and ftrace still has its events
 *
 * ftrace will hand the types out again. So that no record of the old meaning
 * is left, it clears each instance that had one of them enabled, unread events
 * of every kind included. Once the ring is drained there is no such record, and
 * the instance is spared, unless a snapshot of it may have some.
 */
void ringtap_ring_retire_module(struct ringtap_ring *ring,
				const struct module *mod)
{
	unsigned int i, cpu;
	bool drained;

	if (!has_events_of(ring, mod))
		return;

	/* Lets the module's last events commit. */
	synchronize_rcu();
	drained = drain_all_cpus(ring) && !READ_ONCE(ring->has_swapped);

	down_write(&ring->selection_lock);
	for (i = 0; i < mod->num_trace_events; i++) {
		u16 type = mod->trace_events[i]->event.type;
		struct trace_event_file *file = xa_erase(&ring->module_files,
							 type);

		if (!file)
			continue;
		if (drained)
			clear_bit(EVENT_FILE_FL_WAS_ENABLED_BIT, &file->flags);
		kfree(ring->selection->plans[type]);
		ring->selection->plans[type] = NULL;
	}
	up_write(&ring->selection_lock);

	if (drained)
		return;
	for_each_possible_cpu(cpu) {
		struct ringtap_ring_cpu *rc = per_cpu_ptr(ring->cpus, cpu);

		mutex_lock(&rc->stream.lock);
		/* The rest of this page may have records of the old meaning. */
		rc->page.pos = rc->page.end;
		mark_gap(&rc->stream);
		mutex_unlock(&rc->stream.lock);
	}
}

/* The file stays valid until ringtap_ring_retire_module() takes it out. */
static int note_module_event(struct ringtap_ring *ring,
			     struct trace_event_file *file, u16 type)
{
	const struct trace_event_call *call = file->event_call;

	if (call->event.type != type)
		return -ESTALE;
	if (!compat_is_module_event(call))
		return 0;
	return xa_err(xa_store(&ring->module_files, type, file, GFP_KERNEL));
}

/* Takes @plan over on success. */
int ringtap_ring_add_event(struct ringtap_ring *ring,
			   const struct ringtap_event *event,
			   struct ringtap_plan *plan)
{
	struct ringtap_plan **slot = &ring->selection->plans[event->type];
	struct trace_event_file *file = NULL;
	int err = 0;

	/* The tracers' own events cannot be looked up, and never go away. */
	if (strcmp(event->system, "ftrace"))
		file = ringtap_instance_get_event(ring->instance, event->system,
						  event->name);
	if (IS_ERR(file))
		return -ENOENT;

	down_write(&ring->selection_lock);
	if (*slot)
		err = -EEXIST;
	else if (file)
		err = note_module_event(ring, file, event->type);
	if (!err)
		*slot = plan;
	up_write(&ring->selection_lock);

	if (file)
		trace_put_event_file(file);
	return err;
}

int ringtap_ring_allocate(struct ringtap_ring *ring,
			  const struct ringtap_buffers *buffers)
{
	unsigned int cpu;

	/* Nothing drains the ring until the lane has its buffers. */
	if (ring->lane.chan)
		return -EBUSY;
	for_each_possible_cpu(cpu)
		count_from_now(per_cpu_ptr(ring->cpus, cpu));
	return ringtap_lane_allocate(&ring->lane, buffers);
}

/* By anyone, on all CPUs, since the ring was last cleared. */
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

/* Unlike tracing_on, this holds against a traceon trigger. */
void ringtap_ring_stop(struct ringtap_ring *ring)
{
	struct trace_buffer *buffer = ringtap_instance_buffer(ring->instance);

	ring_buffer_record_disable(buffer);
	WRITE_ONCE(ring->stopped, buffer);
}

/* One reader for each CPU, the main thread, and some for an output. */
static unsigned int max_own_threads(void)
{
	return nr_cpu_ids + 8;
}

int ringtap_ring_add_own_thread(struct ringtap_ring *ring, pid_t tid)
{
	int err = 0;

	down_write(&ring->selection_lock);
	if (ring->selection->nr_own_tids < max_own_threads())
		ringtap_selection_add_own(ring->selection, tid);
	else
		err = -ENOSPC;
	up_write(&ring->selection_lock);
	return err;
}

static void free_tables(struct ringtap_ring *ring)
{
	size_t type;

	for (type = 0; type < RINGTAP_NR_TYPES; type++)
		kfree(ring->selection->plans[type]);
	kfree(ring->selection->own_tids);
	vfree(ring->selection);
	free_percpu(ring->cpus);
}

int ringtap_ring_init(struct ringtap_ring *ring,
		      const struct ringtap_instance *instance, const u8 *uuid)
{
	unsigned int cpu;

	ring->selection = __vmalloc(sizeof(*ring->selection),
				    GFP_KERNEL | __GFP_ZERO | __GFP_NOWARN);
	if (!ring->selection)
		return -ENOMEM;

	ring->selection->own_tids = kcalloc(max_own_threads(), sizeof(u32),
					    GFP_KERNEL);
	ring->cpus = alloc_percpu(struct ringtap_ring_cpu);
	if (!ring->selection->own_tids || !ring->cpus) {
		free_tables(ring);
		return -ENOMEM;
	}

	for_each_possible_cpu(cpu)
		per_cpu_ptr(ring->cpus, cpu)->buffer =
			ringtap_instance_buffer(instance);
	ring->instance = instance;
	init_rwsem(&ring->selection_lock);
	xa_init(&ring->module_files);
	ringtap_lane_init(&ring->lane, &ring->cpus->stream, RINGTAP_LANE_RING,
			  uuid);
	ring->lane.fill = fill;
	return 0;
}

void ringtap_ring_destroy(struct ringtap_ring *ring)
{
	struct trace_buffer *buffer = ringtap_instance_buffer(ring->instance);
	unsigned int cpu;

	/* The instance may have other users yet. */
	ringtap_ring_start(ring);
	for_each_possible_cpu(cpu) {
		void *spare = per_cpu_ptr(ring->cpus, cpu)->spare;

		if (spare)
			ring_buffer_free_read_page(buffer, cpu, spare);
	}
	ringtap_lane_free(&ring->lane);
	xa_destroy(&ring->module_files);
	free_tables(ring);
}
