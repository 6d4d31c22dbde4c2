// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <sys/eventfd.h>
#include <sys/resource.h>

#include "record/memory.h"
#include "record/readers.h"
#include "util/file_limit.h"
#include "util/io.h"
#include "util/log.h"
#include "util/thread.h"
#include "util/units.h"

/*
 * Readers run at real-time priority. They need little CPU time, but the fair
 * scheduler can delay them for a whole tick, which is long enough for a burst
 * of events to fill a small buffer.
 */
#define READER_PRIORITY 1
#define READER_NICE (-20)
/*
 * If another program shrinks the ring, poll() can report it readable forever. A
 * reader sleeps after this many wake-ups in a row without events.
 */
#define MAX_EMPTY_WAKEUPS 256
#define EMPTY_PAUSE_US 10000
/*
 * An isolated CPU's buffers are read on a timer: every ISOLATED_BUSY_US for
 * ISOLATED_BUSY_ROUNDS reads after a packet, and then every ISOLATED_IDLE_US.
 */
#define ISOLATED_BUSY_US 1000
#define ISOLATED_BUSY_ROUNDS 20
#define ISOLATED_IDLE_US 10000
#define SMALLEST_QUEUE (4 * MIB)

static int count_packet(struct packet_sink *counter, const struct packet *given)
{
	struct reader *reader = container_of(counter, struct reader, counter);
	struct packet_sink *sink = reader->sink;
	/*
	 * The loss count must never decrease. A packet that was opened before a
	 * PUMP_CUT has an older count than the one reported at the cut.
	 */
	u64 lost = max_u64(given->lost, reader->tally.lost[given->lane]);
	struct packet packet = *given;

	packet.lost = lost - reader->lost_before[packet.lane];

	if (!packet.size) {
		packet.begin = reader->all->end_time;
		packet.end = reader->all->end_time;
	}
	if (reader->queue ? write_queue_put(reader->queue, sink, &packet) :
			    sink->put(sink, &packet))
		return -1;
	reader->tally.events += packet.nr_events;
	reader->tally.lost[packet.lane] = lost;
	reader->tally.gaps += packet.gap;
	reader->tally.tags |= packet.tags;
	return 0;
}

/* The caller must hold the reader's lock. */
static int pump_locked(struct reader *reader, enum pump_mode mode)
{
	if (!reader->failed &&
	    reader->tap->pump(reader->tap, &reader->counter, mode))
		reader->failed = true;
	reader->tally.known_lost = reader->tap->lost;
	reader->tally.steps_back = reader->tap->steps_back;
	reader->tally.unencodable = reader->tap->unencodable;
	return reader->failed ? -1 : 0;
}

/* Returns the number of events passed to the sink, or -1. */
static s64 pump(struct reader *reader, enum pump_mode mode)
{
	s64 count;

	pthread_mutex_lock(&reader->lock);
	count = (s64)reader->tally.events;
	count = pump_locked(reader, mode) ?: (s64)reader->tally.events - count;
	pthread_mutex_unlock(&reader->lock);
	return count;
}

static void hide_from(struct capture *capture)
{
	capture->ops->own_thread(capture);
	ftrace_hide_thread(capture->config.ftrace);
}

/* Excludes the calling thread's own events from the trace. */
void hide_own_thread(const struct record_options *options,
		     struct capture *capture)
{
	struct capture **other;

	if (options->show_own_activity)
		return;
	hide_from(capture);
	if (!options->group)
		return;
	vec_for_each(other, options->group)
		if (*other != capture)
			hide_from(*other);
}

/*
 * A reader that uses a timer does not wait on the buffers, so the traced CPU
 * never has to raise an interrupt to wake it up.
 */
static bool reader_uses_timer(const struct reader *reader)
{
	const struct record_options *options = reader->all->options;

	return options->sleep_us || options->busy_poll ||
	       cpus_have(reader->all->isolated, reader->cpu);
}

static void raise_priority(const struct readers *readers)
{
	const struct record_options *options = readers->options;
	/*
	 * In these modes the thread may never sleep, and at real-time priority
	 * it would starve the machine.
	 */
	bool may_spin = options->busy_poll || options->show_own_activity ||
			!readers->threaded;
	const struct sched_param real_time = {
		.sched_priority = options->has_priority ?
					  (int)options->priority :
				  may_spin ? 0 :
					     READER_PRIORITY,
	};
	static bool has_warned;
	int err;

	if (!real_time.sched_priority)
		return;
	err = pthread_setschedparam(pthread_self(), SCHED_FIFO, &real_time);
	if (err && options->has_priority &&
	    !__atomic_test_and_set(&has_warned, __ATOMIC_RELAXED))
		warning("cannot run at real-time priority %llu: %s",
			options->priority, strerror(err));
	if (err)
		setpriority(PRIO_PROCESS, gettid(), READER_NICE);
}

static struct timespec sleep_time(const struct record_options *options,
				  bool was_busy)
{
	u64 us = options->busy_poll ? 0 :
		 options->sleep_us  ?:
		 was_busy	    ? ISOLATED_BUSY_US :
				      ISOLATED_IDLE_US;

	return (struct timespec){ (time_t)(us / 1000000),
				  (long)(us % 1000000 * NS_PER_US) };
}

static void read_until_stopped(struct reader *reader)
{
	struct pollfd fds[1 + TAP_MAX_FDS] = { { reader->all->stop_fd,
						 POLLIN } };
	bool by_timer = reader_uses_timer(reader);
	unsigned int nr_empty = 0;

	memcpy(fds + 1, reader->tap->fds, sizeof(reader->tap->fds));
	for (;;) {
		const struct timespec period = sleep_time(
			reader->all->options, nr_empty < ISOLATED_BUSY_ROUNDS);
		s64 count;

		ppoll(fds, 1 + (by_timer ? 0 : reader->tap->nr_fds),
		      by_timer ? &period : NULL, NULL);
		count = fds[0].revents ? -1 : pump(reader, PUMP_FULL);
		if (count < 0)
			return;
		nr_empty = count ? 0 : nr_empty + 1;
		if (!by_timer && nr_empty > MAX_EMPTY_WAKEUPS) {
			usleep(EMPTY_PAUSE_US);
			nr_empty = 0;
		}
	}
}

static void prepare_thread(void *context)
{
	const struct reader *reader = context;

	hide_own_thread(reader->all->options, reader->all->capture);
	raise_priority(reader->all);
}

static void run_thread(void *context)
{
	struct reader *reader = context;

	read_until_stopped(reader);
	/*
	 * If this reader has failed, stop the others and wake up the main
	 * thread. Otherwise the eventfd is signalled already.
	 */
	eventfd_write(reader->all->stop_fd, 1);
}

static int start_thread(struct reader *reader)
{
	int err = thread_start(&reader->thread,
			       (struct thread_step){ prepare_thread, reader },
			       (struct thread_step){ run_thread, reader });

	reader->has_thread = !err;
	return err ? fail_with(err, "cannot start a thread for CPU %u",
			       reader->cpu) :
		     0;
}

static int schedule_pump(struct waiter *waiter)
{
	waiter_set_timeout(
		container_of(waiter, struct tap_waiter, waiter)->pump, 0);
	return 0;
}

static void add_tap_waiter(struct reader *reader, int index, int fd)
{
	reader->tap_waiters[index].pump = reader->all->pump;
	loop_add(reader->all->loop, &reader->tap_waiters[index].waiter, fd,
		 schedule_pump);
}

static void add_tap_waiters(struct reader *reader)
{
	const struct tap *tap = reader->tap;
	int i;

	if (reader->all->capture->config.keeps_newest)
		add_tap_waiter(reader, 0, tap->spill_fd);
	else if (!reader_uses_timer(reader))
		for (i = 0; i < tap->nr_fds; i++)
			add_tap_waiter(reader, i, tap->fds[i].fd);
}

static struct reader *add_reader(struct readers *readers, u32 cpu,
				 struct tap *tap)
{
	struct reader *reader = xzalloc(sizeof(*reader));

	*reader = (struct reader){ .counter.put = count_packet,
				   .all = readers,
				   .cpu = cpu,
				   .tap = tap,
				   .sink = readers->sink };
	/* The main thread also takes this lock, and has no real-time priority. */
	mutex_init_inheriting(&reader->lock);
	if (readers->pool)
		reader->queue = write_queue_new(readers->pool);

	vec_push(&readers->list, reader);
	cpus_add(&readers->cpus, cpu);
	if (readers->pump)
		add_tap_waiters(reader);
	return reader;
}

/* Adds the missing readers for CPUs that are online or have been online. */
int readers_add_online(struct readers *readers)
{
	const struct ftrace_config *config = &readers->options->ftrace;
	struct capture *capture = readers->capture;
	size_t next = readers->list.count;
	struct cpus online, present;
	u32 cpu;

	if (cpus_read(&online, "online") || cpus_read(&present, "present"))
		return -1;
	if (config->has_cpus)
		cpus_intersect(&present, &config->cpus);

	for_each_cpu(cpu, &present) {
		struct tap *tap;

		if (cpus_have(&readers->cpus, cpu) ||
		    (!cpus_have(&online, cpu) &&
		     !capture->ops->has_been_online(capture, cpu)))
			continue;
		tap = capture->ops->open_tap(capture, cpu);
		if (!tap)
			return -1;
		add_reader(readers, cpu, tap);
	}
	/*
	 * Start the threads only after all the taps are open. ftrace removes
	 * its copy of the last boot's buffer as soon as that has been read.
	 */
	for (; readers->threaded && next < readers->list.count; next++)
		if (start_thread(readers->list.items[next]))
			return -1;
	return 0;
}

/*
 * The compressing threads have no real-time priority, so they share a CPU with
 * the traced tasks instead of stopping them.
 */
static void prepare_compressing_thread(void *context)
{
	const struct readers *readers = context;

	hide_own_thread(readers->options, readers->capture);
	setpriority(PRIO_PROCESS, gettid(), READER_NICE);
}

/*
 * A reader can pass on a whole buffer at once. That should not fill more than
 * half of its queue, where packets become urgent.
 */
static int start_pool(struct readers *readers)
{
	u64 wanted = max_u64(2 * readers->capture->config.buffer_size,
			     SMALLEST_QUEUE);
	u64 room = memory_free_for(getpid()) / 4 /
		   sysconf(_SC_NPROCESSORS_ONLN);

	readers->pool = write_pool_start(
		min_u64(wanted, room), readers->stop_fd,
		(struct thread_step){ prepare_compressing_thread, readers });
	return readers->pool ? 0 : -1;
}

/* Writes the queued packets. Later packets go straight to the sink. */
static void stop_pool(struct readers *readers)
{
	bool has_failed = write_pool_stop(readers->pool);
	struct reader **reader;

	readers->pool = NULL;
	vec_for_each(reader, &readers->list) {
		(*reader)->queue = NULL;
		(*reader)->failed |= has_failed;
	}
}

/* Takes no reader's lock, so that the readers continue meanwhile. */
static int drain_queues(struct readers *readers)
{
	struct reader **reader;
	int err = 0;

	vec_for_each(reader, &readers->list)
		if ((*reader)->queue)
			err |= write_queue_drain((*reader)->queue);
	return err;
}

/* The caller must have set the members from @options to @compresses. */
int readers_open(struct readers *readers)
{
	raise_file_limit();
	readers->stop_fd = eventfd(0, EFD_CLOEXEC);
	if (readers->stop_fd < 0)
		return fail_with(errno, "cannot create an eventfd");

	hide_own_thread(readers->options, readers->capture);
	if (!readers->threaded)
		raise_priority(readers);
	if (readers->compresses && start_pool(readers))
		return -1;
	return readers_add_online(readers);
}

/*
 * Pumps every reader, even after one has failed, and waits until the sink has
 * the packets. Returns -1 if any failed.
 */
int readers_pump(struct readers *readers, enum pump_mode mode)
{
	struct reader **reader;
	int err = 0;

	vec_for_each(reader, &readers->list)
		if (pump(*reader, mode) < 0)
			err = -1;
	return drain_queues(readers) ?: err;
}

/*
 * Ends the current streams at @time, and sends all later packets to @sink. The
 * loss counts of the new streams start at zero.
 */
int readers_switch(struct readers *readers, struct packet_sink *sink, u64 time)
{
	struct reader **each;
	int err = 0;

	readers->sink = sink;
	readers->end_time = time;
	vec_for_each(each, &readers->list) {
		struct reader *reader = *each;

		pthread_mutex_lock(&reader->lock);
		err |= pump_locked(reader, PUMP_CUT);
		memcpy(reader->lost_before, reader->tally.lost,
		       sizeof(reader->lost_before));
		reader->sink = sink;
		pthread_mutex_unlock(&reader->lock);
	}
	return drain_queues(readers) ?: err;
}

/*
 * Locks or unlocks all the readers. While they are locked, no packet is being
 * written.
 */
void readers_hold(struct readers *readers, bool held)
{
	struct reader **reader;

	vec_for_each(reader, &readers->list) {
		(held ? pthread_mutex_lock :
			pthread_mutex_unlock)(&(*reader)->lock);
		if ((*reader)->queue)
			write_queue_hold((*reader)->queue, held);
	}
}

struct tally reader_tally(struct reader *reader)
{
	struct tally tally;

	pthread_mutex_lock(&reader->lock);
	tally = reader->tally;
	pthread_mutex_unlock(&reader->lock);
	return tally;
}

void readers_join(struct readers *readers)
{
	struct reader **reader;

	vec_for_each(reader, &readers->list) {
		if (!(*reader)->has_thread)
			continue;
		eventfd_write(readers->stop_fd, 1);
		pthread_join((*reader)->thread, NULL);
		(*reader)->has_thread = false;
	}
	readers->threaded = false;
	if (readers->pool)
		stop_pool(readers);
}

struct tally readers_tally(const struct readers *readers)
{
	struct tally sum = {};
	struct reader **reader;
	size_t lane;

	vec_for_each(reader, &readers->list) {
		const struct tally tally = reader_tally(*reader);

		sum.events += tally.events;
		for (lane = 0; lane < RINGTAP_NR_LANES; lane++)
			sum.lost[lane] += tally.lost[lane];
		sum.known_lost += tally.known_lost;
		sum.unencodable += tally.unencodable;
		sum.gaps += tally.gaps;
		sum.steps_back += tally.steps_back;
		sum.tags |= tally.tags;
	}
	return sum;
}

/* Stops the threads and closes the taps. The tallies stay valid. */
void readers_close_taps(struct readers *readers)
{
	struct reader **reader;

	readers_join(readers);
	vec_for_each(reader, &readers->list) {
		if ((*reader)->tap)
			(*reader)->tap->close((*reader)->tap);
		(*reader)->tap = NULL;
	}
}

void readers_free(struct readers *readers)
{
	struct reader **reader;

	readers_close_taps(readers);
	vec_for_each(reader, &readers->list)
		free(*reader);
	free(readers->list.items);
	if (readers->capture)
		close_fd(&readers->stop_fd);
}
