// SPDX-License-Identifier: GPL-2.0-only
/* Captures events without the module, by reading each CPU's trace_pipe_raw. */
#include <errno.h>
#include <pthread.h>

#include "capture/capture.h"
#include "capture/forks.h"
#include "capture/proc.h"
#include "ftrace/tracefs.h"
#include "model/encoder.h"
#include "util/io.h"
#include "util/log.h"
#include "util/units.h"

#define PACKET_SIZE (256 * KIB)

struct pipe_capture {
	struct capture capture;
	/*
	 * Protects @plans. A reader holds it for reading while it encodes a
	 * page.
	 */
	pthread_rwlock_t plans_lock;
	struct ringtap_selection plans;
	/* This is NULL unless a plan needs thread groups. */
	struct fork_watch *forks;
	struct strings enabled_at_start;
	bool was_cleared;
};

struct pipe_tap {
	struct tap tap;
	struct pipe_capture *owner;
	u32 cpu;
	void *page;
	struct page_encoder encoder;
	struct ringtap_ring_counters counted;
	struct ringtap_ring_counters last_boot;
	u64 gaps_seen;
};

static struct pipe_capture *to_pipe(struct capture *capture)
{
	return container_of(capture, struct pipe_capture, capture);
}

static int pass_packet(struct pipe_tap *pipe, struct packet_sink *sink)
{
	struct packet packet;

	return page_encoder_take(&pipe->encoder, &packet) ?
		       sink->put(sink, &packet) :
		       0;
}

static int record_loss(struct pipe_tap *pipe, struct packet_sink *sink,
		       u64 lost, bool gap)
{
	if (!lost && !gap)
		return 0;
	if (pass_packet(pipe, sink))
		return -1;
	pipe->encoder.writer.lost += lost;
	pipe->encoder.writer.gap |= gap;
	return 0;
}

/*
 * A buffer from the previous boot cannot lose more events, so its loss counters
 * are kept at their first values. When all its events are read, ftrace resets
 * the counters or removes the instance, and neither must count as a loss.
 */
static int read_counters(struct pipe_tap *pipe,
			 struct ringtap_ring_counters *now)
{
	const struct ftrace *ftrace = pipe->owner->capture.config.ftrace;
	int err = instance_read_counters(&ftrace->instance, pipe->cpu, now);

	if (!ftrace->last_boot.holds_events)
		return err;
	pipe->last_boot.read = max_u64(pipe->last_boot.read, now->read);
	*now = pipe->last_boot;
	return err == -ENODEV ? 0 : err;
}

static int count_loss(struct pipe_tap *pipe, struct packet_sink *sink,
		      const struct ringtap_page *page)
{
	struct ringtap_ring_counters now;
	int err = read_counters(pipe, &now);
	bool cleared;
	u64 lost;

	if (err)
		return fail_with(err, "cannot read the statistics of CPU %u",
				 pipe->cpu);
	cleared = ringtap_count_ring_loss(&pipe->counted, &now, page, &lost);
	if (!page || !page->pos)
		lost += ringtap_count_stolen(&pipe->counted);
	return record_loss(pipe, sink, lost, cleared);
}

static int pass_page(struct pipe_tap *pipe, struct packet_sink *sink,
		     size_t size)
{
	struct ringtap_page page;
	bool done;

	ringtap_page_load(&page, pipe->page, size,
			  pipe->owner->capture.config.trace->long_size);
	if (page.missed && count_loss(pipe, sink, &page))
		return -1;
	do {
		pthread_rwlock_rdlock(&pipe->owner->plans_lock);
		done = page_encoder_feed(&pipe->encoder, &page,
					 &pipe->owner->plans);
		pthread_rwlock_unlock(&pipe->owner->plans_lock);
		if (!done && pass_packet(pipe, sink))
			return -1;
	} while (!done);
	pipe->counted.taken += page.nr_taken;
	return record_loss(pipe, sink, 0, page.damaged);
}

/*
 * Returns whether the page just read held little data, which means that the
 * reader has caught up. The ring may never be empty, because reading raises
 * events too.
 */
static bool has_caught_up(const struct pipe_tap *pipe, size_t page_size)
{
	struct ringtap_page page;

	ringtap_page_load(&page, pipe->page, page_size,
			  pipe->owner->capture.config.trace->long_size);
	return (size_t)(page.end - page.pos) < page_size / 8;
}

/*
 * Another program may change the clock after pump() has checked it. One timestamp
 * from the future would replace those of all later events, so check again when the
 * time jumps ahead. @nr_restores is from before the page was read.
 */
static bool has_wrong_clock(const struct pipe_tap *pipe, u64 nr_restores)
{
	struct instance_watch *watch = pipe->owner->capture.watch;

	if (load_u64(pipe->page) <= pipe->encoder.writer.time + NS_PER_S)
		return false;
	instance_watch_check(watch);
	return instance_watch_count_restores(watch) != nr_restores;
}

static int pump(struct tap *tap, struct packet_sink *sink, enum pump_mode mode)
{
	struct pipe_tap *pipe = container_of(tap, struct pipe_tap, tap);
	const struct capture_config *config = &pipe->owner->capture.config;
	size_t page_size = config->trace->page_size;
	u64 budget = mode == PUMP_END ?
			     ~0ull :
			     2 * config->ftrace->ring_size / page_size;
	unsigned int small_pages = 0;
	struct ringtap_page unmarked = {};
	struct packet end;
	ssize_t size = 1;

	if (instance_watch_has_gap(pipe->owner->capture.watch,
				   &pipe->gaps_seen) &&
	    record_loss(pipe, sink, 0, true))
		return -1;
	/*
	 * Check the counters before reading. If the ring was cleared, reading
	 * could raise its read counter above the old value and hide the clear.
	 */
	if (count_loss(pipe, sink, &unmarked))
		return -1;
	while (budget-- && (mode == PUMP_END || small_pages < 3)) {
		u64 nr_restores = instance_watch_count_restores(
			pipe->owner->capture.watch);

		size = instance_read_page(tap->fds[0].fd, pipe->page,
					  page_size);
		if (size < 0)
			return fail_with(
				(int)size,
				"cannot read the ring buffer of CPU %u",
				pipe->cpu);
		if (!size)
			break;
		if (has_wrong_clock(pipe, nr_restores) ?
			    record_loss(pipe, sink, 0, true) :
			    pass_page(pipe, sink, size))
			return -1;
		small_pages = has_caught_up(pipe, size) ? small_pages + 1 : 0;
	}
	if (count_loss(pipe, sink, size > 0 ? &unmarked : NULL) ||
	    (mode != PUMP_FULL && pass_packet(pipe, sink)))
		return -1;
	tap->steps_back = pipe->encoder.writer.steps_back;
	tap->lost = pipe->encoder.writer.lost;
	tap->unencodable = pipe->encoder.writer.unencodable;
	if (mode < PUMP_CUT)
		return 0;
	pipe->encoder.writer.gap |= pipe->owner->was_cleared;
	page_encoder_end(&pipe->encoder, &end);
	return sink->put(sink, &end);
}

static void close_tap(struct tap *tap)
{
	struct pipe_tap *pipe = container_of(tap, struct pipe_tap, tap);

	close(tap->fds[0].fd);
	close_fd(&tap->fds[1].fd);
	page_encoder_free(&pipe->encoder);
	free(pipe->page);
	free(pipe);
}

static struct tap *open_tap(struct capture *capture, u32 cpu)
{
	const struct capture_config *config = &capture->config;
	int fd = instance_open_cpu(&config->ftrace->instance, cpu);
	struct ringtap_ring_counters now;
	struct pipe_tap *pipe;

	if (fd < 0) {
		log_error(fd, "cannot open the ring buffer of CPU %u", cpu);
		return NULL;
	}
	pipe = xzalloc(sizeof(*pipe));
	pipe->tap = (struct tap){ .fds = { { fd, POLLIN },
					   { instance_watch_fd(capture->watch),
					     POLLIN } },
				  .nr_fds = 2,
				  .spill_fd = -1,
				  .pump = pump,
				  .close = close_tap };
	pipe->owner = to_pipe(capture);
	pipe->cpu = cpu;
	/*
	 * Events that were consumed before the recording started are not lost
	 * events.
	 */
	instance_read_counters(&config->ftrace->instance, cpu, &now);
	pipe->counted.taken = now.read;
	pipe->counted.read = now.read;
	pipe->last_boot = now;
	pipe->page = xzalloc(config->trace->page_size);
	page_encoder_init(&pipe->encoder, cpu, config->trace->page_size,
			  min_u64(config->max_packet_size ?: PACKET_SIZE,
				  PACKET_SIZE));
	return &pipe->tap;
}

static bool has_been_online(struct capture *capture, u32 cpu)
{
	return instance_count_written(&capture->config.ftrace->instance, cpu);
}

static int add_event(struct capture *capture, const struct event_class *class,
		     enum ringtap_lane_id lane, u32 flags)
{
	struct pipe_capture *pipe = to_pipe(capture);
	int err;
	u32 i;

	if (lane != RINGTAP_LANE_RING)
		return -EOPNOTSUPP;
	for (i = 0; i < class->plan->nr_ops && !pipe->forks; i++)
		if (class->plan->ops[i].kind == RINGTAP_OP_GROUP)
			pipe->forks = fork_watch_open(class->plan->groups);
	pthread_rwlock_wrlock(&pipe->plans_lock);
	err = plans_add(&pipe->plans, class);
	pthread_rwlock_unlock(&pipe->plans_lock);
	return err;
}

static void own_thread(struct capture *capture)
{
	struct pipe_capture *pipe = to_pipe(capture);

	if (!in_initial_pid_namespace())
		return;
	pthread_rwlock_wrlock(&pipe->plans_lock);
	pipe->plans.own_tids =
		xrealloc(pipe->plans.own_tids,
			 (pipe->plans.nr_own_tids + 1) * sizeof(u32));
	ringtap_selection_add_own(&pipe->plans, gettid());
	pthread_rwlock_unlock(&pipe->plans_lock);
}

static void list_tasks(struct capture *capture, struct task_list *tasks)
{
	if (in_initial_pid_namespace())
		proc_list_tasks(tasks);
}

static void collect_names(struct capture *capture, struct task_names *names,
			  bool live_too)
{
	const struct ringtap_task *task;
	struct task_list tasks = {};

	/*
	 * This function runs often enough to keep the connector's queue from
	 * overflowing.
	 */
	if (to_pipe(capture)->forks)
		fork_watch_catch_up(to_pipe(capture)->forks);

	tracefs_read_task_names(names);
	if (live_too)
		list_tasks(capture, &tasks);
	vec_for_each(task, &tasks)
		task_names_set(names, task->tid, task->comm);
	free(tasks.items);
}

static int start(struct capture *capture)
{
	strings_free(&to_pipe(capture)->enabled_at_start);
	instance_read_enabled(&capture->config.ftrace->instance,
			      &to_pipe(capture)->enabled_at_start);
	instance_watch_start(capture->watch);
	return 0;
}

/*
 * ftrace clears the ring when the module of an enabled event is unloaded. The
 * counters show that only on a CPU that had been read from, so also check
 * whether an enabled event has disappeared.
 */
static int stop(struct capture *capture)
{
	struct pipe_capture *pipe = to_pipe(capture);
	const struct instance *instance = &capture->config.ftrace->instance;
	struct strings enabled = {};
	char **entry;

	instance_read_enabled(instance, &enabled);
	pipe->was_cleared = false;
	if (enabled.count < pipe->enabled_at_start.count)
		vec_for_each(entry, &pipe->enabled_at_start)
			pipe->was_cleared |= !instance_has_event(instance,
								 *entry);
	strings_free(&enabled);
	return 0;
}

static int allocate(struct capture *capture, bool has_direct)
{
	return capture_open_watch(capture, INSTANCE_WATCH_MAY_READ);
}

static void close_capture(struct capture *capture)
{
	fork_watch_close(to_pipe(capture)->forks);
	instance_watch_close(capture->watch);
	free(to_pipe(capture)->plans.own_tids);
	strings_free(&to_pipe(capture)->enabled_at_start);
	free(to_pipe(capture));
}

/* Without a notification_fd, take_notifications and resume are never called. */
static const struct capture_ops pipe_ops = {
	.add_event = add_event,
	.allocate = allocate,
	.has_been_online = has_been_online,
	.open_tap = open_tap,
	.own_thread = own_thread,
	.start = start,
	.collect_names = collect_names,
	.list_tasks = list_tasks,
	.stop = stop,
	.close = close_capture,
};

struct capture *pipe_capture_open(const struct capture_config *config)
{
	struct pipe_capture *pipe = xzalloc(sizeof(*pipe));

	pipe->capture = (struct capture){ &pipe_ops, *config,
					  .notification_fd = -1 };
	pthread_rwlock_init(&pipe->plans_lock, NULL);
	return &pipe->capture;
}
