// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>

#include "ftrace/permission.h"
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

/* The wait may have been longer than the time that the buffers hold. */
static void check_wait_is_covered(const struct snapshot_trigger *trigger,
				  const struct snapshot_figures *figures)
{
	if (trigger->is_for_wait && figures->held.overwritten &&
	    streq(trigger->flight->session->trace.clock.name, "mono") &&
	    figures->held.covered_from > trigger->last_wait.begin)
		warning("the snapshot lacks some events of that wait, as they were overwritten; raise -b");
}

/* The size of a compressed snapshot can only be guessed from the last one. */
static u64 expected_size(const struct snapshot_trigger *trigger)
{
	const struct series *snapshots = &trigger->snapshots;
	u64 plain = history_measure(&trigger->flight->history).bytes;
	size_t count = snapshots->finished.count;

	if (!trigger->flight->session->options->write.compression || !count)
		return plain;
	return min_u64(plain, snapshots->finished.items[count - 1].size);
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

	series_make_room(&trigger->snapshots, expected_size(trigger));
	err = target_choose(&target, path, options->format, &options->write) ||
	      target_prepare(&target, options->temp_dir) ||
	      snapshot_write(trigger->flight, false,
			     target_open_store(&target, NULL, 0), &figures) ||
	      target_publish(&target) ||
	      target_convert(&target, &figures.bytes);
	target_close(&target);
	if (err)
		return err;
	series_add(&trigger->snapshots, name);
	if (trigger->is_for_wait)
		note_always("wrote %s", path);
	check_wait_is_covered(trigger, &figures);
	return 0;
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

static void log_wait(struct snapshot_trigger *trigger,
		     const struct task_wait *wait, const char *remark)
{
	note_always("%s (pid %d) waited %s after its wake-up at %llu.%06llu%s",
		    wait->comm, wait->tid, format_duration(wait->ns).text,
		    wait->begin / NS_PER_S, wait->begin % NS_PER_S / NS_PER_US,
		    remark);
	trigger->longest_logged = max_u64(trigger->longest_logged, wait->ns);
}

/* A wait that causes no snapshot may be far longer than those that did. */
static void log_longest_wait(struct snapshot_trigger *trigger)
{
	const struct task_wait *wait = &trigger->latency.longest_late;

	if (wait->ns > trigger->longest_logged)
		log_wait(
			trigger, wait,
			"; this is the longest so far, but causes no snapshot of its own");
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
	trigger->nr_skipped += trigger_instance_take(&trigger->instance) +
			       latency_trigger_take(&trigger->latency).count;
	log_longest_wait(trigger);
	if (refresh_folder(&trigger->snapshots) || write_snapshot(trigger))
		trigger->nr_failed++;
	else
		trigger->nr_written++;
	history_unpin(&trigger->flight->history);
	listen_after(trigger,
		     trigger->flight->session->options->snapshot_interval);
	return 0;
}

static int begin_delay(struct snapshot_trigger *trigger, bool is_for_wait)
{
	struct flight *flight = trigger->flight;

	trigger->event.fd = -1;
	trigger->is_for_wait = is_for_wait;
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

/* Runs when a trigger event is pending, and at the end of a pause. */
static int handle_event(struct waiter *waiter)
{
	struct snapshot_trigger *trigger =
		container_of(waiter, struct snapshot_trigger, event);
	u64 count = trigger_instance_take(&trigger->instance);

	trigger->nr_skipped += count;
	if (waiter->fd < 0 || !count) {
		listen_after(trigger, 0);
		return 0;
	}

	if (trigger->flight->session->running)
		return begin_delay(trigger, false);
	waiter->fd = -1;
	listen_after(trigger, STOPPED_PAUSE_NS);
	return 0;
}

static int check_waits(struct waiter *waiter)
{
	struct snapshot_trigger *trigger =
		container_of(waiter, struct snapshot_trigger, wait_check);
	struct late_waits waits = latency_trigger_take(&trigger->latency);
	bool fires = waits.longest.ns && !trigger->delay.deadline &&
		     !trigger->event.deadline;

	waiter_set_timeout(waiter, LATENCY_CHECK_NS);
	trigger->nr_skipped += waits.count;
	if (fires) {
		trigger->last_wait = waits.longest;
		log_wait(trigger, &waits.longest, "");
	}
	log_longest_wait(trigger);
	return fires ? begin_delay(trigger, true) : 0;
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

	if (!has_snapshot_trigger(options))
		return 0;
	*trigger = (struct snapshot_trigger){
		flight, .instance.fd = -1,
		.prefix = xasprintf("%s-spike", options->name)
	};
	trigger->snapshots =
		(struct series){ -1, options->snapshot_dir, trigger->prefix,
				 options->keep_count, options->snapshot_limit };
	if (!may_make_instances())
		return fail(
			"%s needs an ftrace instance of its own, and this user cannot write to a new one; use sudo, or see `ringtap doctor`",
			options->snapshot_on.count ? "--snapshot-on" :
						     "--snapshot-on-latency");
	if (options->snapshot_on.count &&
	    trigger_instance_open(&trigger->instance, &session->ftrace,
				  &options->snapshot_on))
		return -1;
	if (options->latency_limits.count &&
	    latency_trigger_open(&trigger->latency, session))
		return -1;
	if (refresh_folder(&trigger->snapshots))
		return -1;
	/* Discard the events that occurred during setup. */
	trigger_instance_take(&trigger->instance);
	loop_add(&session->loop, &trigger->event, trigger->instance.fd,
		 handle_event);
	loop_add(&session->loop, &trigger->delay, -1, end_delay);
	loop_add(&session->loop, &trigger->wait_check, -1, check_waits);
	if (options->latency_limits.count)
		waiter_set_timeout(&trigger->wait_check, LATENCY_CHECK_NS);
	return 0;
}

/* Writes any pending snapshot, and frees the trigger's resources. */
void snapshot_trigger_finish(struct snapshot_trigger *trigger)
{
	if (!trigger->flight)
		return;
	if (trigger->event.serve && trigger->event.fd >= 0)
		handle_event(&trigger->event);
	if (trigger->wait_check.deadline && trigger->flight->session->has_begun)
		check_waits(&trigger->wait_check);
	if (trigger->delay.deadline)
		end_delay(&trigger->delay);
	latency_trigger_close(&trigger->latency);
	trigger_instance_close(&trigger->instance);
	close_fd(&trigger->snapshots.dir_fd);
	series_free(&trigger->snapshots);
	free(trigger->prefix);
	trigger->flight = NULL;
}
