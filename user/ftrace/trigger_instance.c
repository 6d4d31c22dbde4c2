// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>

#include "ftrace/events.h"
#include "ftrace/notes.h"
#include "ftrace/tracefs.h"
#include "ftrace/trigger_instance.h"
#include "util/dir.h"
#include "util/io.h"
#include "util/log.h"

#define RING_KIB 8
/* A ring of RING_KIB has at most this many pages, including the reader page. */
#define RING_PAGES 4

static void save_writer_tid(const struct instance_note *note, void *tid)
{
	*(u32 *)tid = note->tid;
}

/*
 * Builds a filter that excludes the recorder's own threads. Otherwise, writing
 * one snapshot could trigger the next. Unlike set_event_notrace_pid, the filter
 * keeps the events of interrupts that arrive while those threads run.
 */
static int print_own_filter(const struct instance *instance, struct buf *filter)
{
	struct strings threads = {};
	u32 own_tid = 0;
	char **tid;

	/*
	 * In a pid namespace, gettid() differs from the id that ftrace uses. So
	 * write a note, and take the id from its record.
	 */
	if (note_write(instance, "", 0))
		return -1;
	notes_consume(instance, save_writer_tid, &own_tid);
	if (!own_tid)
		return fail("cannot read the buffer of %s", instance->path);

	buf_printf(filter, "(common_flags & %u || (common_pid != %u",
		   RECORD_IN_INTERRUPT, own_tid);
	if (in_initial_pid_namespace())
		list_directory(AT_FDCWD, "/proc/self/task", &threads);
	vec_for_each(tid, &threads)
		buf_printf(filter, " && common_pid != %s", *tid);
	buf_puts(filter, "))");
	strings_free(&threads);
	return 0;
}

static char *filter_file(const struct selected_event *event)
{
	return xasprintf("events/%s/%s/filter", event->system, event->name);
}

int trigger_instance_enable(const struct instance *instance,
			    const struct selected_event *event,
			    const char *filter)
{
	char *file __autofree = filter_file(event);
	int err = instance_try_set(instance, file, filter) ?:
			  event_switch(instance, event, true);

	return err ? fail_with(err, "cannot watch for %s:%s", event->system,
			       event->name) :
		     0;
}

static int enable_filtered(const struct instance *instance,
			   const struct selected_event *event,
			   const char *own_filter)
{
	char *file __autofree = filter_file(event);
	struct buf given __autobuf = {}, filter __autobuf = {};
	int err = instance_get(instance, file, &given);

	if (err)
		return fail_with(err, "cannot read %s/%s", instance->path,
				 file);
	buf_puts(&filter, own_filter);
	if (!streq(given.data, "0"))
		buf_printf(&filter, " && (%s)", given.data);
	return trigger_instance_enable(instance, event, filter.data);
}

static int enable_events(const struct instance *instance,
			 const struct event_requests *requests)
{
	const struct ftrace_config config = { .requests = *requests };
	struct selection selection = {};
	struct selected_event *event;
	struct strings catalog = {};
	struct buf own_filter __autobuf = {};
	int err = print_own_filter(instance, &own_filter) ||
		  tracefs_list_events(&catalog) ||
		  check_requests(requests, &catalog);

	if (!err) {
		select_events(&config, &catalog, &selection);
		err = events_set_filters(instance, requests, &selection);
	}
	vec_for_each(event, &selection)
		err = err ?: enable_filtered(instance, event, own_filter.data);
	selection_free(&selection);
	strings_free(&catalog);
	return err;
}

/*
 * Creates a private instance. A new instance inherits the top instance's
 * options, so this turns off those that would add records or block a read.
 */
int trigger_instance_create(struct instance *instance, struct undo_log *log,
			    u64 ring_kib)
{
	if (instance_open_private(instance, log, false) ||
	    instance_set_number(instance, "buffer_size_kb", ring_kib) ||
	    instance_set(instance, "options/block", "0") ||
	    instance_set(instance, "options/stacktrace", "0"))
		return -1;
	return instance_has(instance, "options/userstacktrace") ?
		       instance_set(instance, "options/userstacktrace", "0") :
		       0;
}

/*
 * Call trigger_instance_close() even after a failure, and before @ftrace
 * removes its probes.
 */
int trigger_instance_open(struct trigger_instance *trigger,
			  const struct ftrace *ftrace,
			  const struct event_requests *requests)
{
	struct instance *instance = &trigger->instance;

	*trigger = (struct trigger_instance){ .log.journal = &ftrace->journal,
					      .fd = -1 };
	if (trigger_instance_create(instance, &trigger->log, RING_KIB) ||
	    instance_set(instance, "options/overwrite", "0") ||
	    instance_set_wake_percent(instance, 0) ||
	    enable_events(instance, requests))
		return -1;

	trigger->fd = instance_open_file(instance, "trace_pipe",
					 O_RDONLY | O_NONBLOCK);
	if (trigger->fd < 0)
		return fail_with(trigger->fd, "cannot open %s/trace_pipe",
				 instance->path);
	return 0;
}

/*
 * Returns the number of events since the last trigger_instance_take(). The ring
 * drops new events when it is full and never overwrites, so no event moves from
 * one counter to another while the counters are read.
 */
u64 trigger_instance_peek(const struct trigger_instance *trigger)
{
	struct ring_totals totals;
	u64 count;

	if (!trigger->instance.name)
		return 0;
	totals = instance_sum_counters(&trigger->instance, "present");
	count = totals.written + totals.dropped;
	return count - min_u64(count, trigger->nr_taken);
}

/*
 * Returns the number of events since the last call, and empties the ring. It
 * reads the ring, because clearing it would disable recording for a while.
 */
u64 trigger_instance_take(struct trigger_instance *trigger)
{
	struct buf pages __autobuf = {};
	u64 count;

	if (!trigger->instance.name)
		return 0;
	/*
	 * Consume the pages before counting. An event that arrives too late to
	 * be counted then stays in the ring, and keeps the file descriptor
	 * readable.
	 */
	instance_consume_pages(&trigger->instance, RING_PAGES, &pages);
	count = trigger_instance_peek(trigger);
	trigger->nr_taken += count;
	return count;
}

void trigger_instance_close(struct trigger_instance *trigger)
{
	if (!trigger->instance.name)
		return;
	close_fd(&trigger->fd);
	undo_all(&trigger->log);
	instance_close(&trigger->instance);
}
