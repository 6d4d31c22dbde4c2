// SPDX-License-Identifier: GPL-2.0-only
#include <time.h>

#include "capture/device.h"
#include "format/ctf/style.h"
#include "ftrace/clock.h"
#include "ftrace/mount.h"
#include "ftrace/oversize.h"
#include "ftrace/top.h"
#include "ftrace/tracer.h"
#include "record/cgroup.h"
#include "record/description.h"
#include "record/isolation.h"
#include "record/lane_tracer.h"
#include "record/memory.h"
#include "record/session.h"
#include "util/io.h"
#include "util/log.h"
#include "util/units.h"

/* If the ring only carries markers, its size is -b divided by this. */
#define MARKER_RING_DIVISOR 8
/*
 * Without the module, task names come from ftrace's small cache, which must be
 * read often, before its entries are replaced.
 */
#define NAME_CHECK_NS NS_PER_S

/*
 * Does the checks and setup that do not change ftrace. The caller must call
 * session_free() later, even after a failure.
 */
int session_init(struct session *session, struct record_options *options)
{
	*session = (struct session){ .options = options,
				     .cgroup_fd = -1,
				     .switch_lock = PTHREAD_MUTEX_INITIALIZER };
	ending_init(&session->ending, options, &session->workload);
	trace_init(&session->trace);
	session->code = (struct code_watch){ &session->trace,
					     &session->ftrace.instance };
	session->trace.clock.show_date = options->show_date;
	/*
	 * The style applies only to CTF. A flight recorder has no format yet,
	 * and may write CTF later.
	 */
	if (!options->format || options->format == ctf_format) {
		session->trace.schema.style = options->style;
		ctf_style_set_variant(&session->trace.schema.style,
				      &options->write);
	}

	if (tracefs_check_access() ||
	    (options->ftrace.tracer && tracer_check(options->ftrace.tracer)))
		return -1;
	if (options->cgroup) {
		session->cgroup_fd = cgroup_open(options->cgroup);
		if (session->cgroup_fd < 0)
			return -1;
	}
	if (options->command &&
	    workload_prepare(&session->workload, options->command,
			     options->user, options->json))
		return -1;
	if (ending_open(&session->ending))
		return -1;
	/* Do this after the fork, so the command keeps its CPU affinity. */
	isolation_find(&session->isolated);
	isolation_avoid(&session->isolated);
	if (options->only_command)
		vec_push(&options->ftrace.pids, session->workload.pid);
	return 0;
}

/*
 * Opens /dev/ringtap. If the recording is to run without the module, this
 * returns 0 and sets *@fd to -1.
 */
static int find_module(const struct session *session, int *fd)
{
	const struct record_options *options = session->options;
	const char *needed_by = options->context ? "--context" :
				options->cgroup	 ? "--cgroup" :
						   NULL;
	struct device device;
	int err = 0;

	*fd = -1;
	if (options->no_module || tracer_is_latency(options->ftrace.tracer))
		return 0;
	device_open(&device);
	device_check_instance(&device, &session->ftrace.instance);
	*fd = device.fd;
	device.fd = -1;

	if (device.problem && needed_by) {
		err = fail("%s needs the module, but %s: %s", needed_by,
			   device.cause, device.fix);
	} else if (device.problem == DEVICE_OTHER_ABI) {
		err = fail("%s: %s; or pass --no-module", device.cause,
			   device.fix);
	} else if (device.problem == DEVICE_CLOSED) {
		note("%s; `ringtap doctor` says how to open it", device.cause);
	} else if (device.problem) {
		warning("%s, so ftrace is read from user space; to use it, %s",
			device.cause, device.fix);
	}
	device_close(&device);
	return err;
}

static int open_capture(struct session *session)
{
	const struct record_options *options = session->options;
	const struct capture_config config = {
		.ftrace = &session->ftrace,
		.trace = &session->trace,
		.context = options->context,
		.cgroup_fd = session->cgroup_fd,
		.buffer_size = options->ftrace.buffer_size ?:
							     DEFAULT_BUFFER_SIZE,
		.max_packet_size =
			(options->rotate_size ?: options->max_cpu_size) / 16,
		.keeps_newest = options->is_flight,
	};
	int fd;

	if (find_module(session, &fd))
		return -1;
	session->used_module = fd >= 0;
	session->capture = fd >= 0 ? module_capture_open(fd, &config) :
				     pipe_capture_open(&config);
	if (!session->capture)
		return -1;
	session->repeated_markers = session->capture->repeats_markers;
	return 0;
}

static int check_context(const struct session *session)
{
	const struct lanes *lanes = &session->lanes;

	if (!(session->options->context & ~RING_CONTEXT))
		return 0;
	if (!lanes_have_direct_buffers(lanes))
		return fail(
			"--context needs the direct lane, and none of these events can take it; `ringtap list -e` shows each one's lane, and most triggers need the ring lane");
	if (lanes_use_ring(lanes))
		warning("--context needs the direct lane, so some of these events lack it; `ringtap list -e` shows each one's lane");
	return 0;
}

/*
 * Stops tracing. Both the main thread and the ending thread call this. An error
 * is saved for session_pause() to return.
 */
static void switch_off(void *context)
{
	struct session *session = context;

	pthread_mutex_lock(&session->switch_lock);
	if (session->is_on) {
		if (!session->options->ftrace.as_found)
			session->switch_error = ftrace_switch(&session->ftrace,
							      false);
		session->stopped = clock_ns(CLOCK_MONOTONIC);
		session->switch_error |=
			session->capture->ops->stop(session->capture);
		session->end = session_now(session);
	}
	session->is_on = false;
	pthread_mutex_unlock(&session->switch_lock);
}

/* Excludes the calling thread's own events from the trace. */
void session_hide_thread(void *context)
{
	const struct session *session = context;

	hide_own_thread(session->options, session->capture);
}

/* Call this before the first write to the output, since a write can block. */
static int watch_for_end(struct session *session)
{
	return ending_start_thread(&session->ending,
				   (struct thread_step){ session_hide_thread,
							 session },
				   (struct thread_step){ switch_off, session });
}

/*
 * Sets up for `ringtap extract`, which reads an instance without changing its
 * settings. The buffer may hold events that have since been disabled.
 */
static int adopt_instance(struct session *session)
{
	struct record_options *options = session->options;

	if (ftrace_open_as_found(&session->ftrace, &options->ftrace,
				 &session->trace) ||
	    open_capture(session))
		return -1;
	session->lanes = (struct lanes){ options, &session->ftrace,
					 session->capture, &session->trace };
	session->trace.begin = session_now(session);
	return lanes_assign(&session->lanes) ?: watch_for_end(session);
}

static int watch_mappings(struct session *session)
{
	const struct record_options *options = session->options;

	if (!options->ftrace.user_stacks && !options->keeps_mappings)
		return 0;
	return mapping_watch_start(&session->mappings, &session->trace,
				   &session->loop,
				   options->is_flight || options->max_cpu_size);
}

/* Sets up ftrace, the lanes and the buffers, and leaves tracing off. */
int session_set_up(struct session *session)
{
	struct record_options *options = session->options;
	struct ftrace *ftrace = &session->ftrace;
	bool has_direct;
	u64 ring_size;

	if (options->ftrace.as_found)
		return adopt_instance(session);
	if (ftrace_open(ftrace, &options->ftrace, &session->trace) ||
	    open_capture(session))
		return -1;
	session->lanes = (struct lanes){ options, ftrace, session->capture,
					 &session->trace };
	if (lanes_assign(&session->lanes) || check_context(session) ||
	    watch_mappings(session) ||
	    hook_list_check(&options->profile.hooks, &session->trace.schema))
		return -1;
	hook_list_store(&options->profile.hooks, &session->trace);

	has_direct = lanes_have_direct_buffers(&session->lanes);
	ring_size = session->capture->config.buffer_size;
	/*
	 * `ringtap set` may have to enlarge a small ring. That needs root, and would
	 * not enlarge the snapshot buffer that a shared instance may have.
	 */
	if (ftrace->is_private && !geteuid() &&
	    lanes_use_direct(&session->lanes) &&
	    !lanes_use_ring(&session->lanes) && !session->lanes.awaits_events)
		ring_size /= MARKER_RING_DIVISOR;
	/* The ring lane's log of cgroups is as large as the ring. */
	if (memory_check(
		    (options->context & RING_CONTEXT ? 2 : 1) * ring_size +
		    (has_direct ? session->capture->config.buffer_size : 0)) ||
	    ftrace_prepare_tracer(ftrace, session->lanes.direct_functions))
		return -1;

	if (!options->ftrace.page_size)
		options->ftrace.page_size = oversize_choose_page(
			ftrace, &session->trace, ring_size);

	/*
	 * This step clears the buffer, so it comes only after all the user's
	 * input has been checked.
	 */
	if (ftrace_reset_ring(ftrace, &session->trace, ring_size) ||
	    session->capture->ops->allocate(session->capture, has_direct))
		return -1;
	if (!session->lanes.direct_functions &&
	    ftrace_start_tracer(ftrace, !options->show_own_activity))
		return -1;

	session->buffer_size = ftrace->ring_size +
			       session->capture->buffer_size;
	if (watch_for_end(session))
		return -1;
	session->trace.begin = session_now(session);
	return 0;
}

static u64 count_top_markers(const struct session *session)
{
	return session->ftrace.is_private && !session->capture->copies_markers ?
		       top_count_markers() :
		       0;
}

/* Returns the trace clock's time, or 0 for a buffer from the last boot. */
u64 session_now(const struct session *session)
{
	if (session->ftrace.last_boot.holds_events)
		return 0;
	return clock_now(&session->ftrace.instance, &session->trace.clock);
}

static int serve_notifications(struct waiter *waiter)
{
	struct session *session = container_of(waiter, struct session,
					       notifications);
	struct session_output *output = session->output;
	struct capture *capture = session->capture;
	u32 notifications = capture->ops->take_notifications(capture);
	int err = 0;

	if (notifications & RINGTAP_NOTICE_EXITED)
		capture->ops->collect_names(capture, &session->names, false);
	if (notifications & RINGTAP_NOTICE_CPU) {
		code_watch_renew_cpus(&session->code);
		mapping_watch_renew_cpus(&session->mappings);
		err = readers_add_online(&session->readers);
	}
	if (notifications & RINGTAP_NOTICE_MODULE && !err)
		err = lanes_assign_new(&session->lanes, output->declare,
				       output);
	if (notifications & (RINGTAP_NOTICE_MODULE | RINGTAP_NOTICE_CODE)) {
		/* Keep recording even if the module's functions cannot be hooked. */
		if (session->running)
			lane_tracer_hook(&session->lanes);
		describe_code(session);
		capture->ops->resume(capture);
	}
	return err		      ?:
		       output->notify ? output->notify(output, notifications) :
					0;
}

static int check_names(struct waiter *waiter)
{
	struct session *session = container_of(waiter, struct session,
					       notifications);

	session->capture->ops->collect_names(session->capture, &session->names,
					     false);
	waiter_set_timeout(waiter, NAME_CHECK_NS);
	/* Without the module, there is no notification of a new CPU. */
	return session->readers.capture ?
		       readers_add_online(&session->readers) :
		       0;
}

/* Ends the main loop. The reader has logged the error already. */
static int handle_reader_failure(struct waiter *waiter)
{
	return -1;
}

static void add_waiters(struct session *session)
{
	struct loop *loop = &session->loop;

	loop_add(loop, &session->end_reached, session->ending.reached_fd, NULL);
	loop_add(loop, &session->notifications,
		 session->capture->notification_fd,
		 session->used_module ? serve_notifications : check_names);
	if (!session->used_module && !session->options->is_flight)
		waiter_set_timeout(&session->notifications, NAME_CHECK_NS);
	if (session->readers.threaded)
		loop_add(loop, &session->failure, session->readers.stop_fd,
			 handle_reader_failure);
}

int session_resume(struct session *session)
{
	int err;

	if (mapping_watch_resume(&session->mappings) ||
	    lane_tracer_hook(&session->lanes))
		return -1;
	pthread_mutex_lock(&session->switch_lock);
	session->started = clock_ns(CLOCK_MONOTONIC);
	err = session->capture->ops->start(session->capture);
	session->running = session->is_on = !err;
	if (!err && !session->options->ftrace.as_found)
		err = ftrace_switch(&session->ftrace, true);
	pthread_mutex_unlock(&session->switch_lock);
	return err;
}

/* Starts the readers, then tracing, and then the command. */
int session_start(struct session *session, struct session_output *output)
{
	struct readers *readers = &session->readers;

	session->output = output;
	if (!tracer_is_latency(session->options->ftrace.tracer)) {
		*readers =
			(struct readers){ session->options,   session->capture,
					  &session->isolated, output->sink,
					  &session->loop,     output->pump,
					  !output->pump };
		readers->compresses =
			session->trace.schema.style.is_compressed &&
			readers->threaded && !session->options->ftrace.as_found;
		if (readers_open(readers))
			return -1;
	}
	if (ending_take_signals(&session->ending))
		return fail("interrupted before the recording began");
	add_waiters(session);

	session->top_was_off = session->ftrace.is_private && !top_is_on();
	session->markers_before = count_top_markers(session);
	if (session_resume(session))
		return -1;

	ending_arm(&session->ending);
	session->has_begun = !session->options->command ||
			     !workload_launch(&session->workload);
	return session->has_begun ? 0 : -1;
}

int session_run(struct session *session)
{
	int ret = 0;

	while (!ret && !ending_is_reached(&session->ending))
		ret = loop_wait(&session->loop, -1);
	ending_take_over(&session->ending);
	return ret < 0 ? -1 : 0;
}

/* Stops tracing, and leaves the events in the kernel's buffers. */
int session_pause(struct session *session)
{
	switch_off(session);
	/*
	 * This logs warnings and so may block. It is not in switch_off(),
	 * because the ending thread must never block.
	 */
	instance_watch_stop(session->capture->watch);
	mapping_watch_pause(&session->mappings);
	lane_tracer_forget_hooks(&session->lanes);
	cgroup_warn_if_removed(session->cgroup_fd, session->options->cgroup);
	session->running = false;
	session->elapsed += session->stopped - session->started;
	return session->switch_error;
}

/* Stops tracing, and passes all the remaining events to the output. */
int session_stop(struct session *session)
{
	struct readers *readers = &session->readers;
	u64 markers;
	int err;

	if (!session->running)
		return 0;
	err = session_pause(session);
	readers->end_time = session->end;
	markers = count_top_markers(session);
	session->missed_markers = markers -
				  min_u64(markers, session->markers_before);
	if (!readers->capture)
		return err;

	readers_join(readers);
	err |= readers_add_online(readers);
	err |= readers_pump(readers, PUMP_END);
	/* Otherwise the next extract would report the same losses again. */
	if (!err && session->options->ftrace.as_found)
		instance_clear(&session->ftrace.instance);
	return err;
}

/*
 * Releases the kernel's resources, restores tracefs and ends the command. The
 * counts for the summary stay valid.
 */
void session_release(struct session *session)
{
	bool keep = session->options->ftrace.keep && session->has_begun &&
		    session->ftrace.config;
	bool by_terminal = ending_take_over(&session->ending);

	readers_close_taps(&session->readers);
	if (session->capture) {
		session->findings =
			instance_watch_findings(session->capture->watch);
		session->capture->ops->close(session->capture);
	}
	session->capture = NULL;
	if (keep)
		session->kept_instance = xstrdup(session->ftrace.instance.path);
	ftrace_close(&session->ftrace, keep);
	workload_end(&session->workload, by_terminal);
}

void session_free(struct session *session)
{
	session_release(session);
	readers_free(&session->readers);
	lanes_free(&session->lanes);
	ending_close(&session->ending);
	loop_free(&session->loop);
	code_watch_free(&session->code);
	mapping_watch_free(&session->mappings);
	task_names_free(&session->older_names);
	task_names_free(&session->names);
	trace_free(&session->trace);
	free(session->findings.limit);
	free(session->kept_instance);
	close_fd(&session->cgroup_fd);
}
