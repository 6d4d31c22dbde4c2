// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <semaphore.h>
#include <sys/eventfd.h>
#include <sys/resource.h>

#include "record/readers.h"
#include "util/io.h"
#include "util/log.h"
#include "util/units.h"

#define STACK_SIZE (256 * KIB)
/*
 * A reader has little to do, but the fair scheduler may keep it waiting for a
 * whole tick, in which a flood fills a small buffer.
 */
#define READER_PRIORITY 1
#define READER_NICE (-20)
/* A ring that someone has shrunk polls readable for ever. */
#define MAX_FRUITLESS_WAKEUPS 256
#define FRUITLESS_PAUSE_US 10000
/* How often an isolated CPU is read: after a packet for a while, and otherwise. */
#define ISOLATED_BUSY_US 1000
#define ISOLATED_BUSY_ROUNDS 20
#define ISOLATED_IDLE_US 10000

struct thread_start {
	struct reader *reader;
	sem_t is_ready;
};

static int count_packet(struct packet_sink *counter, const struct packet *given)
{
	struct reader *reader = container_of(counter, struct reader, counter);
	struct packet_sink *sink = reader->all->sink;
	struct packet packet = *given;

	if (!packet.size) {
		packet.begin = reader->all->end_time;
		packet.end = reader->all->end_time;
	}
	if (sink->put(sink, &packet))
		return -1;
	reader->tally.events += packet.nr_events;
	reader->tally.lost[packet.lane] = packet.lost;
	reader->tally.gaps += packet.gap;
	reader->tally.tags |= packet.tags;
	return 0;
}

static int pump(struct reader *reader, enum pump_mode mode)
{
	if (!reader->failed &&
	    reader->tap->pump(reader->tap, &reader->counter, mode))
		reader->failed = true;
	reader->tally.steps_back = reader->tap->steps_back;
	reader->tally.unencodable = reader->tap->unencodable;
	return reader->failed ? -1 : 0;
}

static void hide_thread(const struct readers *readers)
{
	if (readers->options->show_own_activity)
		return;
	readers->capture->ops->own_thread(readers->capture);
	ftrace_hide_thread(readers->capture->config.ftrace);
}

static void raise_priority(const struct readers *readers)
{
	const struct record_options *options = readers->options;
	/* These may never run out of work, and would starve the machine. */
	bool may_spin = options->busy_poll || options->show_own_activity ||
			!readers->threaded;
	const struct sched_param real_time = {
		.sched_priority = options->has_priority ?
					  (int)options->priority :
				  may_spin ? 0 :
					     READER_PRIORITY,
	};
	int err;

	if (!real_time.sched_priority)
		return;
	err = pthread_setschedparam(pthread_self(), SCHED_FIFO, &real_time);
	if (err && options->has_priority)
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
	bool by_timer = reader_keeps_time(reader);
	unsigned int fruitless = 0;

	memcpy(fds + 1, reader->tap->fds, sizeof(reader->tap->fds));
	for (;;) {
		const struct timespec period = sleep_time(
			reader->all->options, fruitless < ISOLATED_BUSY_ROUNDS);
		u64 events = reader->tally.events;

		ppoll(fds, 1 + (by_timer ? 0 : reader->tap->nr_fds),
		      by_timer ? &period : NULL, NULL);
		if (fds[0].revents || pump(reader, PUMP_FULL))
			return;

		fruitless = reader->tally.events > events ? 0 : fruitless + 1;
		if (!by_timer && fruitless > MAX_FRUITLESS_WAKEUPS) {
			usleep(FRUITLESS_PAUSE_US);
			fruitless = 0;
		}
	}
}

static void *run_thread(void *argument)
{
	struct thread_start *start = argument;
	struct reader *reader = start->reader;

	hide_thread(reader->all);
	raise_priority(reader->all);
	sem_post(&start->is_ready);

	read_until_stopped(reader);
	if (reader->failed)
		eventfd_write(reader->all->stop_fd, 1);
	return NULL;
}

static int start_thread(struct reader *reader)
{
	struct thread_start start = { .reader = reader };
	pthread_attr_t attributes;
	int err;

	sem_init(&start.is_ready, 0, 0);
	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, STACK_SIZE);
	err = pthread_create(&reader->thread, &attributes, run_thread, &start);
	pthread_attr_destroy(&attributes);

	reader->has_thread = !err;
	while (!err && sem_wait(&start.is_ready))
		continue;
	sem_destroy(&start.is_ready);
	return err ? fail_with(err, "cannot start a thread for CPU %u",
			       reader->cpu) :
		     0;
}

/* Adds a reader for each CPU that is online and has none. */
int readers_add_online(struct readers *readers)
{
	const struct ftrace_config *config = &readers->options->ftrace;
	struct cpus online;
	u32 cpu;

	if (cpus_read(&online, "online"))
		return -1;
	if (config->has_cpus)
		cpus_intersect(&online, &config->cpus);

	for_each_cpu(cpu, &online) {
		struct reader *reader;
		struct tap *tap;

		if (cpus_have(&readers->cpus, cpu))
			continue;
		tap = readers->capture->ops->open_tap(readers->capture, cpu);
		if (!tap)
			return -1;

		reader = xzalloc(sizeof(*reader));
		*reader = (struct reader){ .counter.put = count_packet,
					   .all = readers,
					   .cpu = cpu,
					   .tap = tap };
		vec_push(&readers->list, reader);
		cpus_add(&readers->cpus, cpu);
		if (readers->threaded && start_thread(reader))
			return -1;
	}
	return 0;
}

/* The caller has set the members up to @threaded. */
int readers_open(struct readers *readers)
{
	raise_file_limit();
	readers->stop_fd = eventfd(0, EFD_CLOEXEC);
	if (readers->stop_fd < 0)
		return fail_with(errno, "cannot make an eventfd");

	hide_thread(readers);
	if (!readers->threaded)
		raise_priority(readers);
	return readers_add_online(readers);
}

/* There must be no threads. A reader that fails does not hold the others up. */
int readers_pump(struct readers *readers, enum pump_mode mode)
{
	struct reader **reader;
	int err = 0;

	vec_for_each(reader, &readers->list)
		err |= pump(*reader, mode);
	return err;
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
}

struct tally readers_tally(const struct readers *readers)
{
	struct tally sum = {};
	struct reader **reader;
	size_t lane;

	vec_for_each(reader, &readers->list) {
		const struct tally *tally = &(*reader)->tally;

		sum.events += tally->events;
		for (lane = 0; lane < RINGTAP_NR_LANES; lane++)
			sum.lost[lane] += tally->lost[lane];
		sum.unencodable += tally->unencodable;
		sum.gaps += tally->gaps;
		sum.steps_back += tally->steps_back;
		sum.tags |= tally->tags;
	}
	return sum;
}

/* Lets go of the kernel's buffers. The tallies stay. */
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
