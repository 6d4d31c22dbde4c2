// SPDX-License-Identifier: GPL-2.0-only
#include <ctype.h>
#include <errno.h>
#include <time.h>

#include "codec/page.h"
#include "ftrace/clock.h"
#include "ftrace/events.h"
#include "ftrace/sched_instance.h"
#include "ftrace/tracefs.h"
#include "ftrace/trigger_instance.h"
#include "util/io.h"
#include "util/log.h"
#include "util/sort.h"

/* The rows of one event are adjacent, because they share one filter. */
static const struct task_fields {
	char *system;
	char *event;
	const char *tid;
	const char *comm;
	enum task_change change;
} task_fields[] = {
	{ "sched", "sched_switch", "prev_pid", "prev_comm", TASK_SWITCHED_OUT },
	{ "sched", "sched_switch", "next_pid", "next_comm", TASK_SWITCHED_IN },
	{ "sched", "sched_process_exit", "pid", "comm", TASK_EXITED },
	{ "task", "task_rename", "pid", "oldcomm", TASK_RENAMED },
	/*
	 * The wake-ups are enabled last, so that no wait begins whose end could
	 * be missed.
	 */
	{ "sched", "sched_wakeup", "pid", "comm", TASK_WOKEN },
	{ "sched", "sched_wakeup_new", "pid", "comm", TASK_WOKEN },
};

/* A row of task_fields[], as the running kernel lays it out. */
struct sched_source {
	struct event_class *class;
	const struct field *tid;
	const struct field *comm;
	enum task_change change;
};

struct sched_ring {
	u32 cpu;
	int fd;
	bool has_failed;
	u64 nr_lost;
};

/*
 * A filter cannot escape a quote. So a name with a quote becomes a glob, which
 * may let a few other names through.
 */
static void print_name_test(struct buf *filter, const char *field,
			    const char *name)
{
	if (!strchr(name, '"')) {
		buf_printf(filter, "%s == \"%s\"", field, name);
		return;
	}
	buf_printf(filter, "%s ~ \"", field);
	for (; *name; name++)
		buf_add(filter, isalpha((u8)*name) ? name : "?", 1);
	buf_puts(filter, "\"");
}

static void print_tests(struct buf *filter, const struct task_fields *row,
			const struct latency_limits *limits)
{
	const struct latency_limit *limit;

	vec_for_each(limit, limits) {
		/* A pid outlasts a rename, and a name outlasts an exit. */
		if (row->change == (limit->tid ? TASK_RENAMED : TASK_EXITED))
			continue;
		if (filter->size)
			buf_puts(filter, " || ");
		if (limit->tid)
			buf_printf(filter, "%s == %d", row->tid, limit->tid);
		else
			print_name_test(filter, row->comm, limit->comm);
	}
}

/* Returns 0 or a negative errno. */
static int add_source(struct sched_instance *sched,
		      const struct task_fields *row)
{
	struct sched_source source = { .change = row->change };
	struct buf format __autobuf = {};
	int err = tracefs_read_format(row->system, row->event, &format);

	if (err)
		return err;
	source.class = event_class_parse(row->system, format.data,
					 tracefs_long_size());
	if (!source.class)
		return -EINVAL;
	source.tid = event_class_find_field(source.class, row->tid);
	source.comm = event_class_find_field(source.class, row->comm);
	vec_push(&sched->sources, source);
	if (!source.comm || (!source.tid && row->change != TASK_RENAMED))
		return -EINVAL;
	return 0;
}

static int enable_events(struct sched_instance *sched,
			 const struct latency_limits *limits)
{
	const struct task_fields *row,
		*end = task_fields + ARRAY_SIZE(task_fields);
	struct buf filter __autobuf = {};

	for (row = task_fields; row < end; row++) {
		const struct selected_event event = { row->system, row->event };
		int err = add_source(sched, row);

		if (err)
			return fail_with(err, "cannot use the format of %s:%s",
					 row->system, row->event);
		print_tests(&filter, row, limits);
		if (row + 1 < end && streq(row[1].event, row->event))
			continue;
		if (filter.size >= (size_t)getpagesize() - 1)
			return fail(
				"--snapshot-on-latency has more tasks than fit in one of ftrace's filters");
		if (filter.size && trigger_instance_enable(&sched->instance,
							   &event, filter.data))
			return -1;
		buf_resize(&filter, 0);
	}
	return 0;
}

/* Opens every possible CPU, since a task may move to one that is added later. */
static int open_rings(struct sched_instance *sched)
{
	struct cpus possible;
	u32 cpu;

	if (cpus_read(&possible, "possible"))
		return -1;
	for_each_cpu(cpu, &possible) {
		int fd = instance_open_cpu(&sched->instance, cpu);

		if (fd < 0)
			return fail_with(fd,
					 "cannot open the ring of CPU %u in %s",
					 cpu, sched->instance.path);
		vec_push(&sched->rings, (struct sched_ring){ cpu, fd });
	}
	return 0;
}

/* Call sched_instance_close() even after a failure. */
int sched_instance_open(struct sched_instance *sched,
			const struct ftrace *ftrace,
			const struct latency_limits *limits, u64 ring_size)
{
	struct instance *instance = &sched->instance;

	*sched = (struct sched_instance){ .log.journal = &ftrace->journal };
	/*
	 * Times from different CPUs are compared, which ftrace's default clock
	 * does not allow. The ring overwrites, because only then do its pages
	 * show where events were lost.
	 */
	if (trigger_instance_create(instance, &sched->log, ring_size / KIB) ||
	    instance_set(instance, CLOCK_FILE, "mono") ||
	    instance_set(instance, "options/overwrite", "1") ||
	    open_rings(sched))
		return -1;
	return enable_events(sched, limits);
}

static void add_event(struct sched_instance *sched, struct task_event event)
{
	event.order = sched->nr_read++;
	vec_push(&sched->pending, event);
}

static void add_record(struct sched_instance *sched, const u8 *record,
		       size_t size, u64 time)
{
	const struct sched_source *source;
	size_t start, end;

	vec_for_each(source, &sched->sources) {
		struct task_event event = { time, .change = source->change };

		if (source->class->type != load_u16(record + RECORD_TYPE))
			continue;
		if (source->tid &&
		    field_locate(source->tid, record, size, &start, &end))
			event.tid = (s32)load_u32(record + start);
		if (field_locate(source->comm, record, size, &start, &end))
			memcpy(event.comm, record + start,
			       min_u64(end - start, sizeof(event.comm) - 1));
		add_event(sched, event);
	}
}

/* A full page has no room for the number of lost events, so ask the ring. */
static void count_lost(struct sched_instance *sched, struct sched_ring *ring)
{
	struct ringtap_ring_counters counters;

	if (instance_read_counters(&sched->instance, ring->cpu, &counters) ||
	    counters.overrun < ring->nr_lost)
		return;
	sched->nr_lost += counters.overrun - ring->nr_lost;
	ring->nr_lost = counters.overrun;
}

/*
 * Reads at least the events up to @now. Returns the time up to which events may
 * be missing, or 0 if none is.
 */
static u64 read_ring(struct sched_instance *sched, struct sched_ring *ring,
		     void *data, u64 now)
{
	struct ringtap_page page = {};
	u64 lost_until = 0;
	ssize_t got = 0;

	while (page.time <= now &&
	       (got = instance_read_page(ring->fd, data, getpagesize())) > 0) {
		const u8 *record;
		size_t size;

		ringtap_page_load(&page, data, got, tracefs_long_size());
		if (page.missed) {
			lost_until = page.time;
			count_lost(sched, ring);
		}
		while ((record = ringtap_page_next(&page, &size)))
			add_record(sched, record, size, page.time);
	}
	/* A CPU that has never been online has no ring. */
	if (got == -ENODEV)
		return 0;
	if (got < 0 && !ring->has_failed)
		warning("cannot read CPU %u in %s, so no wait is noticed for now: %s",
			ring->cpu, sched->instance.path, strerror((int)-got));
	ring->has_failed = got < 0;
	return ring->has_failed ? max_u64(now, lost_until) : lost_until;
}

static int compare_events(const void *left, const void *right)
{
	const struct task_event *a = left, *b = right;

	return compare_u64(a->time, b->time) ?: compare_u64(a->order, b->order);
}

/*
 * Calls @take for each event since the last call, in time order. Some of the
 * events are for other tasks, such as the other side of a switch.
 *
 * The rings are read one after the other. So an event that occurs during this
 * call may follow one that reached another ring after that ring was read. Such
 * an event is kept for the next call.
 */
void sched_instance_read(struct sched_instance *sched,
			 void (*take)(const struct task_event *event,
				      void *context),
			 void *context)
{
	void *page __autofree = xzalloc(getpagesize());
	u64 now = kernel_clock_ns(CLOCK_MONOTONIC);
	const struct task_event *event;
	struct sched_ring *ring;
	size_t nr_kept = 0;

	vec_for_each(ring, &sched->rings)
		sched->lost_until = max_u64(sched->lost_until,
					    read_ring(sched, ring, page, now));
	if (sched->lost_until && sched->lost_until >= sched->read_until)
		take(&(struct task_event){ .change = TASK_EVENTS_LOST },
		     context);
	sched->read_until = now;

	vec_sort(&sched->pending, compare_events);
	/*
	 * Skip the other CPUs' events during a loss too, since the switch that
	 * follows one of their wake-ups may be among the lost events.
	 */
	vec_for_each(event, &sched->pending) {
		if (event->time > now)
			sched->pending.items[nr_kept++] = *event;
		else if (event->time > sched->lost_until ||
			 event->change == TASK_EXITED)
			take(event, context);
	}
	sched->pending.count = nr_kept;
}

void sched_instance_close(struct sched_instance *sched)
{
	struct sched_source *source;
	struct sched_ring *ring;

	if (!sched->instance.name)
		return;
	vec_for_each(ring, &sched->rings)
		close_fd(&ring->fd);
	vec_for_each(source, &sched->sources)
		event_class_free(source->class);
	free(sched->rings.items);
	free(sched->sources.items);
	free(sched->pending.items);
	undo_all(&sched->log);
	instance_close(&sched->instance);
}
