// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>

#include "ftrace/select.h"
#include "ftrace/tracefs.h"
#include "record/flight_history.h"
#include "record/snapshot.h"
#include "record/snapshot_trigger.h"
#include "record/target.h"
#include "util/io.h"
#include "util/log.h"
#include "util/private_file.h"
#include "util/units.h"

/*
 * While the recorder is stopped, trigger events are counted at most this often,
 * so that a flood of them does not keep the daemon busy.
 */
#define STOPPED_PAUSE_NS (20 * NS_PER_MS)

static const struct selected_event *find_event(
	const struct selection *recorded, const struct selected_event *wanted)
{
	const struct selected_event *event;

	vec_for_each(event, recorded)
		if (streq(event->system, wanted->system) &&
		    streq(event->name, wanted->name))
			return event->enabled ? event : NULL;
	return NULL;
}

/*
 * Returns a filter that passes the events of both @recorded and @cause, or NULL
 * if none is needed. To ftrace, the filter "0" means no filter.
 */
static char *widen_filter(const struct selected_event *recorded,
			  const struct selected_event *cause)
{
	if (!cause->filtered_by)
		return recorded ? xstrdup("0") : NULL;
	if (!recorded)
		return xstrdup(cause->filtered_by->filter);
	return xasprintf("(%s) || (%s)", recorded->filtered_by->filter,
			 cause->filtered_by->filter);
}

/*
 * Adds the events of --snapshot-on to the recording, unless it has them
 * already, so that each snapshot contains the event that caused it.
 */
int snapshot_trigger_select_events(struct record_options *options)
{
	const struct ftrace_config config = { .requests =
						      options->snapshot_on };
	struct selection recorded = {}, causes = {};
	const struct selected_event *cause;
	const struct event_request *given;
	struct ftrace_config plain = {};
	struct strings catalog = {};

	if (!config.requests.count)
		return 0;
	if (tracefs_list_events(&catalog))
		return -1;
	/*
	 * Skip --kprobe and --uprobe: those probes are not defined yet, and are
	 * recorded in any case.
	 */
	vec_for_each(given, &options->ftrace.requests)
		if (given->kind == REQUEST_EVENTS)
			vec_push(&plain.requests, *given);
	select_events(&plain, &catalog, &recorded);
	select_events(&config, &catalog, &causes);
	vec_for_each(cause, &causes) {
		const struct selected_event *event = find_event(&recorded,
								cause);
		struct event_request request = { .kind = REQUEST_EVENTS };

		if (event && !event->filtered_by)
			continue;
		request.pattern = xasprintf("%s:%s", cause->system,
					    cause->name);
		request.text = request.pattern;
		request.filter = widen_filter(event, cause);
		vec_push(&options->ftrace.requests, request);
	}
	selection_free(&causes);
	selection_free(&recorded);
	free(plain.requests.items);
	strings_free(&catalog);
	return 0;
}

static int open_folder(const char *path)
{
	int fd = create_private_directory(AT_FDCWD, path);

	if (fd != -EEXIST)
		return fd;
	fd = access(path, W_OK) ?
		     -1 :
		     open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	return fd < 0 ? -errno : fd;
}

static bool is_same_file(int fd, const char *path)
{
	struct stat held, named;

	return !fstat(fd, &held) && !stat(path, &named) &&
	       held.st_dev == named.st_dev && held.st_ino == named.st_ino;
}

/*
 * Opens the snapshot directory, and creates it if needed. This is checked
 * before each snapshot, since users may move or remove the directory.
 */
static int refresh_folder(struct series *snapshots)
{
	int fd;

	if (is_same_file(snapshots->dir_fd, snapshots->label))
		return 0;
	fd = open_folder(snapshots->label);
	if (fd < 0)
		return fail_with(fd, "cannot write snapshots to %s",
				 snapshots->label);
	close_fd(&snapshots->dir_fd);
	snapshots->dir_fd = fd;
	series_scan(snapshots);
	return 0;
}

static int write_snapshot(struct snapshot_trigger *trigger)
{
	const struct record_options *options =
		trigger->flight->session->options;
	char *stem __autofree = series_next_name(&trigger->snapshots);
	char *name __autofree = xasprintf("%s%s", stem,
					  options->format == ctf_format ?
						  "" :
						  options->format->suffixes[0]);
	char *path __autofree = xasprintf("%s/%s", options->snapshot_dir, name);
	struct snapshot_figures figures;
	struct target target;
	int err;

	series_make_room(&trigger->snapshots,
			 history_measure(&trigger->flight->history).bytes);
	err = target_choose(&target, path, options->format) ||
	      target_prepare(&target, options->temp_dir) ||
	      snapshot_write(trigger->flight, false,
			     target_open_store(&target, NULL, 0), &figures) ||
	      target_publish(&target) ||
	      target_convert(&target, &figures.bytes);
	target_close(&target);
	if (!err)
		series_add(&trigger->snapshots, name);
	return err;
}

/*
 * Waits for trigger events again after @pause. Events that occur during the
 * pause are counted as skipped. With no pause, an event that is already pending
 * causes the next snapshot.
 */
static void listen_after(struct snapshot_trigger *trigger, u64 pause)
{
	if (pause)
		waiter_set_timeout(&trigger->event, pause);
	else
		trigger->event.fd = trigger->instance.fd;
}

/*
 * Writes the snapshot once --snapshot-after has passed. A failure, such as a
 * full disk, does not end the recording: the next snapshot may succeed.
 */
static int end_delay(struct waiter *waiter)
{
	struct snapshot_trigger *trigger =
		container_of(waiter, struct snapshot_trigger, delay);

	/*
	 * Trigger events during the delay are part of this snapshot, so they
	 * must not cause another.
	 */
	trigger->nr_skipped += trigger_instance_take(&trigger->instance);
	if (refresh_folder(&trigger->snapshots) || write_snapshot(trigger))
		trigger->nr_failed++;
	else
		trigger->nr_written++;
	history_unpin(&trigger->flight->history);
	listen_after(trigger,
		     trigger->flight->session->options->snapshot_interval);
	return 0;
}

/* Runs when a trigger event is pending, and at the end of a pause. */
static int handle_event(struct waiter *waiter)
{
	struct snapshot_trigger *trigger =
		container_of(waiter, struct snapshot_trigger, event);
	struct flight *flight = trigger->flight;
	u64 count = trigger_instance_take(&trigger->instance);

	trigger->nr_skipped += count;
	if (waiter->fd < 0 || !count) {
		listen_after(trigger, 0);
		return 0;
	}

	waiter->fd = -1;
	if (!flight->session->running) {
		listen_after(trigger, STOPPED_PAUSE_NS);
		return 0;
	}

	/* One of the events causes this snapshot, so it is not skipped. */
	trigger->nr_skipped--;
	/*
	 * Move the events from before the trigger to the history and pin them,
	 * so that they are not overwritten during the delay.
	 */
	if (flight_collect_if_room(flight))
		return -1;
	flight->history.is_pinned = true;
	waiter_set_timeout(&trigger->delay,
			   flight->session->options->snapshot_after);
	return 0;
}

/* Returns the number of trigger events so far that caused no snapshot. */
u64 snapshot_trigger_count_skipped(const struct snapshot_trigger *trigger)
{
	return trigger->nr_skipped +
	       (trigger->event.fd < 0 ?
			trigger_instance_peek(&trigger->instance) :
			0);
}

/* Call snapshot_trigger_finish() later, even if this fails. */
int snapshot_trigger_set_up(struct snapshot_trigger *trigger,
			    struct flight *flight)
{
	struct session *session = flight->session;
	const struct record_options *options = session->options;

	if (!options->snapshot_on.count)
		return 0;
	*trigger = (struct snapshot_trigger){
		flight, .prefix = xasprintf("%s-spike", options->name)
	};
	trigger->snapshots =
		(struct series){ -1, options->snapshot_dir, trigger->prefix,
				 options->keep_count, options->snapshot_limit };
	if (trigger_instance_open(&trigger->instance, &session->ftrace,
				  &options->snapshot_on) ||
	    refresh_folder(&trigger->snapshots))
		return -1;
	/* Discard the events that occurred during setup. */
	trigger_instance_take(&trigger->instance);
	loop_add(&session->loop, &trigger->event, trigger->instance.fd,
		 handle_event);
	loop_add(&session->loop, &trigger->delay, -1, end_delay);
	return 0;
}

/* Writes any pending snapshot, and frees the trigger's resources. */
void snapshot_trigger_finish(struct snapshot_trigger *trigger)
{
	if (!trigger->flight)
		return;
	if (trigger->event.serve && trigger->event.fd >= 0)
		handle_event(&trigger->event);
	if (trigger->delay.deadline)
		end_delay(&trigger->delay);
	trigger_instance_close(&trigger->instance);
	close_fd(&trigger->snapshots.dir_fd);
	series_free(&trigger->snapshots);
	free(trigger->prefix);
	trigger->flight = NULL;
}
