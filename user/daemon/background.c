// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <time.h>

#include "daemon/background.h"
#include "daemon/event_files.h"
#include "record/flight_history.h"
#include "record/session_change.h"
#include "record/snapshot.h"
#include "record/trigger_events.h"
#include "transport/directory.h"
#include "transport/pipe_store.h"
#include "util/log.h"
#include "util/private_file.h"
#include "util/units.h"

static void close_flight(struct background *bg)
{
	snapshot_trigger_finish(&bg->trigger);
	flight_stop(&bg->flight);
	flight_free(&bg->flight);
}

/*
 * @bg->session must be initialised. On success, the caller must call
 * background_finish() later.
 */
int background_start(struct background *bg, struct target *target)
{
	struct record_options *options = bg->session.options;

	if (!options->is_flight)
		return recorder_start(&bg->recorder, &bg->session, target);
	if (latency_trigger_check_pids(&options->latency_limits) ||
	    trigger_events_select(options))
		return -1;
	if (!flight_set_up(&bg->flight, &bg->session) &&
	    !snapshot_trigger_set_up(&bg->trigger, &bg->flight) &&
	    !flight_start(&bg->flight))
		return 0;
	close_flight(bg);
	return -1;
}

/* @err is the result of session_run(). Returns the daemon's exit status. */
int background_finish(struct background *bg, int err)
{
	if (!bg->session.options->is_flight)
		return recorder_finish(&bg->recorder, err);
	close_flight(bg);
	return err ? EXIT_FAILURE : EXIT_SUCCESS;
}

/*
 * Counts a flight recorder's events from the kernel's counters. Reading the
 * events would consume them, and they would then be missing from the `trace`
 * file and from ftrace_dump_on_oops.
 */
static void count_unread(const struct session *session,
			 struct recording_status *status)
{
	const struct instance *instance = &session->ftrace.instance;
	struct ringtap_ring_counters counters;
	struct reader **reader;

	status->events = instance_count_all_written(instance);
	status->events -=
		min_u64(status->events,
			instance_watch_own_events(session->capture->watch));
	vec_for_each(reader, &session->readers.list) {
		struct tap *tap = (*reader)->tap;

		if (!instance_read_counters(instance, (*reader)->cpu,
					    &counters))
			status->lost += counters.dropped;
		if (tap->count_direct)
			tap->count_direct(tap, &status->events, &status->lost);
	}
}

static void describe_flight(const struct background *bg,
			    struct recording_status *status)
{
	count_unread(&bg->session, status);
	status->has_snapshot_trigger = bg->trigger.flight;
	status->snapshots = bg->trigger.nr_written;
	status->failed_snapshots = bg->trigger.nr_failed;
	status->skipped_snapshots =
		snapshot_trigger_count_skipped(&bg->trigger);
	snprintf(status->output, sizeof(status->output), "%s",
		 bg->session.options->snapshot_dir ?: "");
}

static void describe_recorder(struct background *bg,
			      struct recording_status *status)
{
	const struct recorder *rec = &bg->recorder;
	struct store_report sent;
	struct tally tally;

	bg->has_failed |= readers_pump(&bg->session.readers, PUMP_FLUSH);
	sent = store_report(rec->chunk->ctf.store);
	tally = readers_tally(&bg->session.readers);
	status->events = tally.events - sent.dropped;
	status->lost = tally.known_lost + sent.dropped;
	status->gaps = tally.gaps;
	status->bytes = rec->totals.bytes + chunk_size(rec->chunk);
	status->chunks = rec->chunks.number;
	status->is_unreachable = sent.is_unreachable;
	snprintf(status->output, sizeof(status->output), "%s",
		 rec->target->label);
}

static enum recording_state find_state(const struct background *bg)
{
	if (bg->is_ending || bg->has_failed)
		return STATE_ENDING;
	if (!bg->session.running)
		return bg->flight.is_frozen ? STATE_FROZEN : STATE_STOPPED;
	return instance_is_on(&bg->session.ftrace.instance) ? STATE_RECORDING :
							      STATE_FROZEN;
}

static void describe(struct background *bg, struct recording_status *status)
{
	const struct session *session = &bg->session;

	*status = (struct recording_status){
		.pid = getpid(),
		.needed_feature = needed_feature(session->options),
		.is_flight = session->options->is_flight,
		.uses_module = session->used_module,
		.elapsed = session->elapsed,
		.buffer_size = session->buffer_size,
	};
	if (session->running)
		status->elapsed += clock_ns(CLOCK_MONOTONIC) - session->started;
	if (status->is_flight)
		describe_flight(bg, status);
	else
		describe_recorder(bg, status);
	status->state = find_state(bg);
}

static void describe_latency(const struct snapshot_trigger *trigger,
			     struct latency_status *status)
{
	const struct latency_watch *watch = &trigger->latency.watch;

	*status = (struct latency_status){
		.last_wait = trigger->last_wait,
		.lost = trigger->latency.sched.nr_lost,
		.exited = watch->nr_exited,
		.limits = watch->tasks.count,
		.waits = watch->nr_waits,
		.longest_wait = watch->longest,
	};
}

static void describe_set_up(const struct background *bg,
			    struct control_reply *reply)
{
	const struct session *session = &bg->session;
	const struct record_options *options = session->options;
	const char *instance = session->ftrace.instance.name;

	snprintf(reply->instance, sizeof(reply->instance), "%s",
		 *instance ? instance : TOP_NAME);
	reply->has_named_instance = options->ftrace.instance;
	snprintf(reply->tracer, sizeof(reply->tracer), "%s",
		 options->ftrace.tracer ?: "nop");
	reply->has_direct_tracer = session->lanes.direct_functions;
	reply->writes_ctf_directory =
		!options->is_flight &&
		target_is_ctf_directory(bg->recorder.target);
}

static struct store *open_store(int fd, const struct control_request *request)
{
	struct store *store;
	struct stat status;

	if (!fstat(fd, &status) && S_ISDIR(status.st_mode))
		return directory_store_open(fd, request->label);
	store = pipe_store_open(fcntl(fd, F_DUPFD_CLOEXEC, 0),
				request->variant.is_compressed);
	if (store)
		store->label = request->label;
	return store;
}

static int write_snapshot(struct background *bg,
			  const struct control_request *request, int fd,
			  struct snapshot_figures *figures)
{
	struct ctf_style *style = &bg->session.trace.schema.style;
	const struct ctf_style usual = *style;
	bool saved = request->op == CONTROL_WRITE_SAVED;
	int err;

	if (saved && !bg->flight.saved.limit)
		return fail(
			"the recording named '%s' has no saved snapshot; `ringtap snapshot -s` makes one",
			bg->session.options->name);
	private_files_set_owner(&request->owner);
	style->is_version_2 = request->variant.is_version_2;
	style->is_compressed = request->variant.is_compressed;
	/* As in a conversion, CTF 2 leaves out the packets of the metadata. */
	style->packetize &= !style->is_version_2;
	err = snapshot_write(&bg->flight, saved, open_store(fd, request),
			     figures);
	*style = usual;
	private_files_set_owner(NULL);
	return err;
}

static int handle_for_flight(struct background *bg,
			     const struct control_request *request,
			     int output_fd, struct control_reply *reply)
{
	switch (request->op) {
	case CONTROL_STOP:
		return flight_stop(&bg->flight);
	case CONTROL_RESTART:
		return flight_restart(&bg->flight);
	case CONTROL_CLEAR:
		return flight_clear(&bg->flight);
	case CONTROL_SAVE:
		return flight_save(&bg->flight);
	case CONTROL_DROP_SAVED:
		history_free(&bg->flight.saved);
		return 0;
	case CONTROL_TAKE:
		if (write_snapshot(bg, request, output_fd, &reply->snapshot))
			return -1;
		flight_forget(&bg->flight);
		return 0;
	case CONTROL_ROTATE:
		return fail(
			"the recording named '%s' is a flight recorder, and has no chunks; `ringtap snapshot` writes it out",
			bg->session.options->name);
	default:
		return write_snapshot(bg, request, output_fd, &reply->snapshot);
	}
}

static int handle_for_recorder(struct background *bg, enum control_op op)
{
	const struct target *target = bg->recorder.target;
	const char *name = bg->session.options->name;

	if (op == CONTROL_STOP) {
		bg->is_ending = true;
		return 0;
	}
	if (op != CONTROL_ROTATE)
		return fail(
			"there is no flight recorder named '%s': that recording writes to %s, which `ringtap stop` completes",
			name, target->label);
	if (!target_is_ctf_directory(target))
		return fail(
			"the recording named '%s' writes to %s, and only a CTF directory has chunks",
			name, target->label);
	bg->has_failed = recorder_rotate(&bg->recorder);
	return bg->has_failed ? -1 : 0;
}

static int change_recording(struct session *session,
			    const struct control_request *request, int fd)
{
	int own_dir_fd __autoclose = open(".", O_PATH | O_CLOEXEC);
	bool was_quiet = log_is_quiet();
	struct ftrace_config change = {};
	struct buf text __autobuf = {};
	int err;

	/* The path of a uprobe may be relative. If this fails, it is not found. */
	(void)!chdir(request->label);
	log_set_quiet(request->is_quiet);
	err = change_file_read(fd, &text, &change) ?:
		      session_change(session, &change);
	log_set_quiet(was_quiet);
	(void)!fchdir(own_dir_fd);
	ftrace_config_free(&change);
	return err;
}

static int list_events(const struct session *session, int fd)
{
	struct recorded_events events;
	int err;

	lanes_list(&session->lanes, &events);
	err = events_file_write(fd, &events);
	recorded_events_free(&events);
	return err;
}

/* Carries out @request and fills in @reply. The caller closes @output_fd. */
void background_handle(struct background *bg,
		       const struct control_request *request, int output_fd,
		       struct control_reply *reply)
{
	const struct ctf_style *style = &bg->session.trace.schema.style;

	if (request->op == CONTROL_END)
		bg->is_ending = true;
	else if (request->op == CONTROL_SET)
		reply->error = change_recording(&bg->session, request,
						output_fd);
	else if (request->op == CONTROL_LIST_EVENTS)
		reply->error = list_events(&bg->session, output_fd);
	else if (request->op != CONTROL_STATUS &&
		 bg->session.options->is_flight)
		reply->error = handle_for_flight(bg, request, output_fd, reply);
	else if (request->op != CONTROL_STATUS)
		reply->error = handle_for_recorder(bg, request->op);
	describe(bg, &reply->status);
	describe_latency(&bg->trigger, &reply->latency);
	describe_set_up(bg, reply);
	reply->takes_variant = true;
	reply->variant = (struct ctf_variant){ style->is_version_2,
					       style->is_compressed };
}
