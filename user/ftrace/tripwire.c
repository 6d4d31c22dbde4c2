// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>

#include "ftrace/events.h"
#include "ftrace/tracefs.h"
#include "ftrace/tripwire.h"
#include "util/io.h"
#include "util/log.h"

static int enable_events(const struct instance *instance,
			 const struct event_requests *requests)
{
	const struct ftrace_config config = { .requests = *requests };
	struct selection selection = {};
	struct selected_event *event;
	struct strings catalog = {};
	int err = tracefs_read_words("available_events", &catalog) ?:
			  check_requests(requests, &catalog);

	if (!err) {
		select_events(&config, &catalog, &selection);
		err = events_set_filters(instance, requests, &selection);
	}
	vec_for_each(event, &selection) {
		int this_err = err ? 0 : event_enable(instance, event);

		if (this_err)
			err = fail_with(this_err, "cannot watch for %s:%s",
					event->system, event->name);
	}
	selection_free(&selection);
	strings_free(&catalog);
	return err;
}

/* tripwire_close() must follow, before @ftrace removes its probes. */
int tripwire_open(struct tripwire *wire, const struct ftrace *ftrace,
		  const struct event_requests *requests)
{
	struct instance *instance = &wire->instance;
	char *path __autofree = NULL;

	*wire = (struct tripwire){ .log.journal = &ftrace->journal, .fd = -1 };
	if (instance_open_private(instance, &wire->log, false) ||
	    instance_set(instance, "buffer_size_kb", "8") ||
	    instance_set(instance, "buffer_percent", "0") ||
	    instance_set(instance, "options/block", "0") ||
	    instance_set(instance, "options/stacktrace", "0") ||
	    enable_events(instance, requests))
		return -1;

	path = instance_path(instance, "trace_pipe");
	wire->fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	return wire->fd < 0 ? fail_with(errno, "cannot open %s", path) : 0;
}

/* From then on, each task switch costs a look at a list of pids. */
int tripwire_ignore_caller(const struct tripwire *wire)
{
	char *tid __autofree = xasprintf("%d", gettid());

	return instance_set(&wire->instance, "set_event_notrace_pid", tid);
}

/* Forgets the events so far, and returns how many they were. */
u64 tripwire_clear(const struct tripwire *wire)
{
	u64 count = instance_count_all_written(&wire->instance);

	instance_clear(&wire->instance);
	return count;
}

void tripwire_close(struct tripwire *wire)
{
	if (!wire->instance.name)
		return;
	close_fd(&wire->fd);
	undo_all(&wire->log);
	instance_close(&wire->instance);
}
