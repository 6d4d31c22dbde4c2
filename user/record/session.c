// SPDX-License-Identifier: GPL-2.0-only
#include <time.h>

#include "ftrace/clock.h"
#include "ftrace/top.h"
#include "ftrace/tracefs.h"
#include "ftrace/tracer.h"
#include "record/isolation.h"
#include "record/session.h"
#include "source/device.h"
#include "source/proc.h"
#include "util/io.h"
#include "util/log.h"
#include "util/units.h"

/* A ring that takes only markers gets this fraction of -b. */
#define MARKER_RING_DIVISOR 8
/* Without the module, names come from a small cache that forgets. */
#define NAME_CHECK_MS 1000

/* Does all that can fail without touching ftrace. session_free() must follow. */
int session_init(struct session *session, struct record_options *options)
{
	*session = (struct session){ .options = options,
				     .ending.signal_fd = -1 };
	trace_init(&session->trace);
	session->trace.clock.show_date = options->show_date;
	session->trace.schema.style = options->style;

	if (tracefs_check_access() ||
	    (options->ftrace.tracer && tracer_check(options->ftrace.tracer)))
		return -1;
	if (options->command &&
	    workload_prepare(&session->workload, options->command,
			     options->user))
		return -1;
	if (ending_init(&session->ending, options, &session->workload))
		return -1;
	/* After the fork, so that the command may run wherever it could. */
	isolation_find(&session->isolated);
	isolation_avoid(&session->isolated);
	if (options->only_command)
		vec_push(&options->ftrace.pids, session->workload.pid);
	return 0;
}

/* Returns a file descriptor; -1 to do without the module; or -2. */
static int find_module(const struct record_options *options)
{
	struct device device;
	int fd;

	if (options->no_module)
		return -1;
	device_open(&device);
	fd = device.fd;
	device.fd = -1;

	if (device.problem == DEVICE_OTHER_ABI ||
	    (device.problem && options->context)) {
		log_error(0, "%s%s: %s%s",
			  options->context ?
				  "--context needs the module, but " :
				  "",
			  device.cause, device.fix,
			  options->context ? "" : "; or pass --no-module");
		fd = -2;
	} else if (device.problem) {
		warning("%s, so ftrace is read from user space; to use it, %s",
			device.cause, device.fix);
	}
	device_close(&device);
	return fd;
}

static int open_capture(struct session *session)
{
	const struct record_options *options = session->options;
	const struct capture_config config = {
		.ftrace = &session->ftrace,
		.trace = &session->trace,
		.context = options->context,
		.buffer_size = options->ftrace.buffer_size ?:
							     DEFAULT_BUFFER_SIZE,
		.max_packet_size = options->max_cpu_size / 16,
	};
	int fd = tracer_is_latency(options->ftrace.tracer) ?
			 -1 :
			 find_module(options);

	if (fd < -1)
		return -1;
	session->used_module = fd >= 0;
	session->capture = fd >= 0 ? module_capture_open(fd, &config) :
				     pipe_capture_open(&config);
	return session->capture ? 0 : -1;
}

static int check_context(const struct session *session)
{
	const struct lanes *lanes = &session->lanes;

	if (!session->options->context)
		return 0;
	if (!lanes_use_direct(lanes))
		return fail(
			"--context needs the direct lane, and none of these events can take it; filters, triggers and stacks need the ring lane");
	if (lanes_use_ring(lanes))
		warning("--context needs the direct lane, so some of these events lack it; `ringtap list -e` shows each one's lane");
	return 0;
}

static bool has_block_events(const struct schema *schema)
{
	struct event_class **class;

	vec_for_each(class, &schema->classes)
		if (streq((*class)->system, "block"))
			return true;
	return false;
}

/* Notes what exists now: for names, and for the next CTF trace's state dump. */
void session_note_state(struct session *session)
{
	struct buf *state = &session->trace.texts[TEXT_STATE];
	const struct ringtap_task *task;
	struct task_list tasks = {};

	buf_resize(state, 0);
	session->capture->ops->list_tasks(session->capture, &tasks);
	vec_for_each(task, &tasks) {
		task_names_set(&session->names, task->tid, task->comm);
		state_add_task(state, task);
	}
	free(tasks.items);
	if (has_block_events(&session->trace.schema))
		proc_add_disks(state);
}

/* Leaves everything ready, and tracing off. */
int session_set_up(struct session *session)
{
	struct record_options *options = session->options;
	struct ftrace *ftrace = &session->ftrace;
	u64 ring_size;

	if (ftrace_open(ftrace, &options->ftrace, &session->trace) ||
	    open_capture(session))
		return -1;
	session->lanes = (struct lanes){ options, ftrace, session->capture,
					 &session->trace };
	if (lanes_assign(&session->lanes) || check_context(session))
		return -1;

	ring_size = session->capture->config.buffer_size;
	if (lanes_use_direct(&session->lanes) &&
	    !lanes_use_ring(&session->lanes))
		ring_size /= MARKER_RING_DIVISOR;
	if (ftrace_prepare_tracer(ftrace, session->lanes.direct_functions))
		return -1;

	/* All that the user can mistype is checked: now the buffer may be emptied. */
	if (ftrace_reset_ring(ftrace, &session->trace, ring_size) ||
	    session->capture->ops->allocate(session->capture))
		return -1;
	if (!session->lanes.direct_functions &&
	    ftrace_start_tracer(ftrace, !options->show_own_activity))
		return -1;

	session->buffer_size = ftrace->ring_size +
			       session->capture->buffer_size;
	session->trace.begin = clock_now(&ftrace->instance,
					 &session->trace.clock);
	session->capture->ops->collect_names(session->capture, &session->names,
					     false);
	session_note_state(session);
	return 0;
}

static u64 count_missed_markers(const struct session *session)
{
	return session->ftrace.is_private && !session->used_module ?
		       top_count_markers() :
		       0;
}

/* Starts tracing, and then the command. */
int session_start(struct session *session, struct session_output *output)
{
	const struct instance *instance = &session->ftrace.instance;
	struct readers *readers = &session->readers;

	session->output = output;
	if (!tracer_is_latency(session->options->ftrace.tracer)) {
		*readers = (struct readers){ session->options, session->capture,
					     &session->isolated, output->sink,
					     !output->round_ms };
		if (readers_open(readers))
			return -1;
	}
	if (ending_take_signals(&session->ending))
		return fail("interrupted before the recording began");

	session->top_was_off = session->ftrace.is_private &&
			       !top_takes_markers();
	session->missed_markers = count_missed_markers(session);
	session->trace.begin = clock_now(instance, &session->trace.clock);
	session->started = clock_ns(CLOCK_MONOTONIC);
	if (session->capture->ops->start(session->capture))
		return -1;
	session->running = true;
	if (instance_switch(instance, true))
		return -1;

	ending_start_clock(&session->ending);
	session->has_begun = !session->options->command ||
			     !workload_launch(&session->workload);
	return session->has_begun ? 0 : -1;
}

static int serve_notices(struct session *session)
{
	struct capture *capture = session->capture;
	u32 notices = capture->ops->take_notices(capture);
	int err = 0;

	if (notices & RINGTAP_NOTICE_EXITED)
		capture->ops->collect_names(capture, &session->names, false);
	if (notices & RINGTAP_NOTICE_CPU)
		err = readers_add_online(&session->readers);
	if (notices & RINGTAP_NOTICE_MODULE) {
		err = err   ?:
			      lanes_assign_new(&session->lanes,
					       session->output->declare,
					       session->output);
		capture->ops->resume(capture);
	}
	return err;
}

enum {
	WAIT_SIGNAL,
	WAIT_NOTICE,
	WAIT_FAILURE,
	WAIT_HANGUP,
	NR_OWN_FDS
};

static int earlier(int timeout_ms, int other_ms)
{
	return timeout_ms < 0 || other_ms < timeout_ms ? other_ms : timeout_ms;
}

/* Returns 1 if the recording is to end, 0 or -1. */
static int wait_once(struct session *session)
{
	const struct readers *readers = &session->readers;
	struct session_output *output = session->output;
	struct pollfd *fds __autofree =
		xzalloc((NR_OWN_FDS + readers->list.count * TAP_MAX_FDS) *
			sizeof(*fds));
	int timeout = ending_timeout_ms(&session->ending), count = NR_OWN_FDS;
	struct reader **reader;

	fds[WAIT_SIGNAL] = (struct pollfd){ session->ending.signal_fd, POLLIN };
	fds[WAIT_NOTICE] = (struct pollfd){ session->capture->notice_fd,
					    POLLIN };
	fds[WAIT_FAILURE] = (struct pollfd){
		readers->threaded ? readers->stop_fd : -1, POLLIN
	};
	fds[WAIT_HANGUP] = (struct pollfd){ output->hangup_fd };
	if (!session->used_module)
		timeout = earlier(timeout, NAME_CHECK_MS);
	if (output->round_ms) {
		timeout = earlier(timeout, output->round_ms);
		vec_for_each(reader, &readers->list) {
			if (reader_keeps_time(*reader))
				continue;
			memcpy(fds + count, (*reader)->tap->fds,
			       sizeof((*reader)->tap->fds));
			count += (*reader)->tap->nr_fds;
		}
	}

	poll(fds, count, timeout);
	if (fds[WAIT_FAILURE].revents ||
	    (fds[WAIT_NOTICE].revents && serve_notices(session)))
		return -1;
	if (fds[WAIT_HANGUP].revents)
		return 1;
	if (!session->used_module)
		session->capture->ops->collect_names(session->capture,
						     &session->names, false);
	if (!output->round_ms)
		return 0;

	if (readers_pump(&session->readers, PUMP_FLUSH))
		return -1;
	if (session->used_module)
		session->capture->ops->collect_names(session->capture,
						     &session->names, true);
	return output->end_round(output);
}

int session_run(struct session *session)
{
	int ret = 0;

	while (!ret && !ending_has_come(&session->ending))
		ret = wait_once(session);
	return ret < 0 ? -1 : 0;
}

/* ftrace's own figures, with the direct lane's losses, which it cannot know. */
static void describe_cpus(struct session *session)
{
	struct buf *all = &session->trace.texts[TEXT_CPU_STATS];
	struct buf stats __autobuf = {};
	struct reader **reader;
	struct cpus online;
	u32 cpu;

	if (!cpus_read(&online, "online"))
		for_each_cpu(cpu, &online)
			session->trace.nr_cpus = cpu + 1;

	vec_for_each(reader, &session->readers.list) {
		const struct tally *tally = &(*reader)->tally;

		cpu = (*reader)->cpu;
		session->trace.nr_cpus = max_u64(session->trace.nr_cpus,
						 cpu + 1);
		instance_read_stats(&session->ftrace.instance, cpu, &stats);
		buf_printf(
			all,
			"CPU: %u\n%sringtap events: %llu\nringtap lost: %llu\n",
			cpu, buf_text(&stats), tally->events,
			tally_lost(tally));
		buf_add(all, "", 1);
	}
}

/* Stops tracing, passes on every event, and completes the description. */
int session_stop(struct session *session)
{
	const struct instance *instance = &session->ftrace.instance;
	struct readers *readers = &session->readers;
	struct capture *capture = session->capture;
	struct trace *trace = &session->trace;
	u64 markers;
	int err;

	if (!session->running)
		return 0;
	session->running = false;
	err = instance_switch(instance, false);
	session->elapsed = clock_ns(CLOCK_MONOTONIC) - session->started;
	err |= capture->ops->stop(capture);
	readers->end_time = clock_now(instance, &trace->clock);
	markers = count_missed_markers(session);
	session->missed_markers = markers -
				  min_u64(markers, session->missed_markers);

	if (readers->capture) {
		readers_join(readers);
		err |= readers_add_online(readers);
		err |= readers_pump(readers, PUMP_END);
	} else if (instance_read(instance, "trace",
				 &trace->texts[TEXT_LATENCY])) {
		err = fail("cannot read the tracer's report from %s",
			   instance->path);
	}

	capture->ops->collect_names(capture, &session->names, true);
	task_names_print(&session->names, &trace->texts[TEXT_CMDLINES]);
	describe_cpus(session);
	return err | tracefs_read("printk_formats",
				  &trace->texts[TEXT_PRINTK_FORMATS]);
}

/* Gives all back to the kernel, and ends the command. The figures stay. */
void session_release(struct session *session)
{
	bool keep = session->options->ftrace.keep && session->has_begun &&
		    session->ftrace.config;

	readers_close_taps(&session->readers);
	if (session->capture)
		session->capture->ops->close(session->capture);
	session->capture = NULL;
	if (keep)
		session->kept_instance = xstrdup(session->ftrace.instance.path);
	ftrace_close(&session->ftrace, keep);
	workload_end(&session->workload, session->ending.by_terminal);
}

void session_free(struct session *session)
{
	session_release(session);
	readers_free(&session->readers);
	lanes_free(&session->lanes);
	close_fd(&session->ending.signal_fd);
	task_names_free(&session->names);
	trace_free(&session->trace);
	free(session->kept_instance);
}
