// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>

#include "ftrace/select.h"
#include "ftrace/tracefs.h"
#include "record/spike.h"
#include "record/target.h"
#include "util/io.h"
#include "util/log.h"
#include "util/units.h"

/* A flood of events does not keep a stopped recorder busy. */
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

/* One that lets both through. To ftrace, "0" is no filter. */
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

/* A snapshot should show its cause, so record that too if nothing else does. */
int spike_select_events(struct record_options *options)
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
	if (tracefs_read_words("available_events", &catalog))
		return -1;
	/* The recording's own probes are not defined yet, and will be recorded. */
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

static bool is_at(int fd, const char *path)
{
	struct stat held, named;

	return !fstat(fd, &held) && !stat(path, &named) &&
	       held.st_dev == named.st_dev && held.st_ino == named.st_ino;
}

/* People move the folder away, or remove it, once they have looked at it. */
static int find_folder(struct series *snapshots)
{
	int fd;

	if (is_at(snapshots->dir_fd, snapshots->label))
		return 0;
	fd = open_folder(snapshots->label);
	if (fd < 0)
		return fail_with(fd, "cannot write snapshots to %s",
				 snapshots->label);
	close_fd(&snapshots->dir_fd);
	snapshots->dir_fd = fd;
	series_adopt(snapshots);
	return 0;
}

static int write_snapshot(struct spike_catcher *spike)
{
	const struct record_options *options = spike->flight->session->options;
	char *stem __autofree = series_next_name(&spike->snapshots);
	char *name __autofree = xasprintf(
		"%s%s", stem, options->format == FORMAT_DAT ? ".dat" : "");
	char *path __autofree = xasprintf("%s/%s", options->snapshot_dir, name);
	struct snapshot_figures figures;
	struct target target;
	int err;

	series_make_room(&spike->snapshots,
			 history_measure(&spike->flight->history).bytes);
	err = target_choose(&target, path, options->format) ||
	      target_prepare(&target, options->temp_dir) ||
	      flight_write(spike->flight, false,
			   target_open_store(&target, NULL, 0), &figures) ||
	      target_publish(&target) ||
	      target_make_dat(&target, &figures.bytes);
	target_close(&target);
	if (!err)
		series_add(&spike->snapshots, name);
	return err;
}

/* The events of that time are only counted. */
static void listen_after(struct spike_catcher *spike, u64 pause)
{
	if (pause)
		waiter_call_in(&spike->trip, pause);
	else
		spike->trip.fd = spike->wire.fd;
}

/* A full disk is no reason to stop recording: the next one may fit. */
static int end_aftermath(struct waiter *waiter)
{
	struct spike_catcher *spike = container_of(waiter, struct spike_catcher,
						   aftermath);

	/* These are in this snapshot, and a later one may cause another. */
	spike->nr_skipped += tripwire_take(&spike->wire);
	if (find_folder(&spike->snapshots) || write_snapshot(spike))
		spike->nr_failed++;
	else
		spike->nr_written++;
	history_unpin(&spike->flight->history);
	listen_after(spike, spike->flight->session->options->snapshot_interval);
	return 0;
}

static int take_trip(struct waiter *waiter)
{
	struct spike_catcher *spike = container_of(waiter, struct spike_catcher,
						   trip);
	struct flight *flight = spike->flight;
	u64 count = tripwire_take(&spike->wire);

	spike->nr_skipped += count;
	if (waiter->fd < 0 || !count) {
		listen_after(spike, 0);
		return 0;
	}

	waiter->fd = -1;
	if (!flight->session->running) {
		listen_after(spike, STOPPED_PAUSE_NS);
		return 0;
	}
	spike->nr_skipped--;
	/* What came before is put aside now, lest what follows overwrite it. */
	if (flight_collect(flight))
		return -1;
	flight->history.is_pinned = true;
	waiter_call_in(&spike->aftermath,
		       flight->session->options->snapshot_after);
	return 0;
}

/* The events that have caused no snapshot, up to this moment. */
u64 spike_count_skipped(const struct spike_catcher *spike)
{
	return spike->nr_skipped +
	       (spike->trip.fd < 0 ? tripwire_peek(&spike->wire) : 0);
}

/* spike_finish() must follow. */
int spike_set_up(struct spike_catcher *spike, struct flight *flight)
{
	struct session *session = flight->session;
	const struct record_options *options = session->options;

	if (!options->snapshot_on.count)
		return 0;
	*spike = (struct spike_catcher){
		flight, .prefix = xasprintf("%s-spike", options->name)
	};
	spike->snapshots = (struct series){ -1, options->snapshot_dir,
					    spike->prefix, options->keep_count,
					    options->snapshot_limit };
	if (tripwire_open(&spike->wire, &session->ftrace,
			  &options->snapshot_on) ||
	    find_folder(&spike->snapshots))
		return -1;
	/* Setting up was no spike. */
	tripwire_take(&spike->wire);
	loop_add(&session->loop, &spike->trip, spike->wire.fd, take_trip);
	loop_add(&session->loop, &spike->aftermath, -1, end_aftermath);
	return 0;
}

/* Writes a snapshot that is still due. */
void spike_finish(struct spike_catcher *spike)
{
	if (!spike->flight)
		return;
	if (spike->trip.serve && spike->trip.fd >= 0)
		take_trip(&spike->trip);
	if (spike->aftermath.deadline)
		end_aftermath(&spike->aftermath);
	tripwire_close(&spike->wire);
	close_fd(&spike->snapshots.dir_fd);
	series_free(&spike->snapshots);
	free(spike->prefix);
	spike->flight = NULL;
}
