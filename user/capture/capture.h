/* SPDX-License-Identifier: GPL-2.0-only */
/* Captures packets from the running kernel, with or without the module. */
#ifndef RINGTAP_CAPTURE_CAPTURE_H
#define RINGTAP_CAPTURE_CAPTURE_H

#include <poll.h>

#include "ftrace/instance_watch.h"
#include "ftrace/setup.h"
#include "model/packet.h"
#include "model/state.h"
#include "model/task_names.h"

#define TAP_MAX_FDS 4

enum pump_mode {
	/* Pass only the full packets to the sink. */
	PUMP_FULL,
	/* Pass all events so far to the sink. */
	PUMP_FLUSH,
	/*
	 * Like PUMP_FLUSH, and then end each stream with a final packet, as at
	 * the end of a chunk. Capture continues.
	 */
	PUMP_CUT,
	/*
	 * Like PUMP_CUT, after capture has stopped. The amount of data is not
	 * limited.
	 */
	PUMP_END,
};

/**
 * struct tap - reads one CPU's streams; only one thread may use it at a time
 * @fds: poll readable when @pump has work to do
 * @nr_fds: the number of entries in @fds
 * @spill_fd: polls readable when the module has drained the ring without a
 *            request; -1 without the module
 * @steps_back: how often the clock stepped backwards, as of the last @pump
 * @lost: all lost events as of the last @pump, including those that no packet
 *        has reported yet
 * @unencodable: how many of @lost had no plan, or did not fit their plan
 * @pump: passes the waiting packets to a sink
 * @count_direct: adds the direct lane's counts to @events and @lost, and
 *                consumes nothing; NULL without the module
 * @close: frees the tap
 */
struct tap {
	struct pollfd fds[TAP_MAX_FDS];
	int nr_fds;
	int spill_fd;
	u64 steps_back;
	u64 lost;
	u64 unencodable;
	int (*pump)(struct tap *tap, struct packet_sink *sink,
		    enum pump_mode mode);
	void (*count_direct)(struct tap *tap, u64 *events, u64 *lost);
	void (*close)(struct tap *tap);
};

/**
 * struct capture_config - the parameters of a capture, which keeps a copy
 * @ftrace: the configured ftrace state, with tracing off
 * @trace: the description of the trace so far
 * @context: RINGTAP_CONTEXT_* bits for events of the direct lane
 * @cgroup_fd: the directory of the cgroup to record, or -1; not owned
 * @buffer_size: the requested buffer size for each CPU, in bytes
 * @max_packet_size: the requested limit, or 0; a packet is still at least as
 *                   large as its events need
 * @keeps_newest: a flight recorder; full buffers overwrite their oldest events
 */
struct capture_config {
	const struct ftrace *ftrace;
	const struct trace *trace;
	u32 context;
	int cgroup_fd;
	u64 buffer_size;
	u64 max_packet_size;
	bool keeps_newest;
};

struct capture;

/**
 * struct capture_ops - the operations of a capture, in the order of their use
 * @add_functions: makes the direct lane's function tracer trace a glob, or with
 *                 @hide, exclude it. Returns 0 or a negative errno. NULL
 *                 without the module.
 * @add_event: assigns a class to a lane, and logs nothing. @flags are
 *             RINGTAP_EVENT_* bits for that lane. Returns 0, -EEXIST if
 *             the lane has the class already, or another negative errno. The
 *             direct lane may also return an &enum ringtap_refusal.
 * @limit_ring: applies &capture_config.cgroup_fd to the ring lane too. NULL
 *              without the module.
 * @add_graph: makes the direct lane record the calls and returns of functions,
 *             until the next @stop. NULL without the module.
 * @allocate: allocates the buffers, with @has_direct also those of the direct
 *            lane, and sets &capture.buffer_size
 * @has_been_online: returns whether an offline CPU may have events
 * @open_tap: opens the tap of a CPU that is online or has been online
 * @own_thread: marks the calling thread as part of the recorder
 * @start: starts the direct lane; the caller sets tracing_on
 * @take_notifications: returns and clears the pending RINGTAP_NOTICE_* bits
 * @resume: lets a kernel module that waits for the recorder continue loading
 * @collect_names: adds the names of exited tasks, and with @live_too, of the
 *                 live tasks
 * @list_tasks: adds the live tasks to @tasks
 * @stop: stops the direct lane; the caller clears tracing_on
 * @close: frees the capture; close its taps first
 */
struct capture_ops {
	int (*add_functions)(struct capture *capture, const char *pattern,
			     bool hide);
	int (*add_event)(struct capture *capture,
			 const struct event_class *class,
			 enum ringtap_lane_id lane, u32 flags);
	int (*limit_ring)(struct capture *capture);
	int (*add_graph)(struct capture *capture, const u64 *addresses,
			 size_t count);
	int (*allocate)(struct capture *capture, bool has_direct);
	bool (*has_been_online)(struct capture *capture, u32 cpu);
	struct tap *(*open_tap)(struct capture *capture, u32 cpu);
	void (*own_thread)(struct capture *capture);
	int (*start)(struct capture *capture);
	u32 (*take_notifications)(struct capture *capture);
	void (*resume)(struct capture *capture);
	void (*collect_names)(struct capture *capture, struct task_names *names,
			      bool live_too);
	void (*list_tasks)(struct capture *capture, struct task_list *tasks);
	int (*stop)(struct capture *capture);
	void (*close)(struct capture *capture);
};

/**
 * struct capture - the part that module.c and pipe.c have in common
 * @ops: the operations of the implementation
 * @config: the parameters
 * @is_module: the capture uses the module
 * @has_probe_flags: the direct lane has filters and stacks, and takes the events
 *                   of modules
 * @copies_markers: markers are recorded even if written to another instance
 * @repeats_markers: a marker is recorded once for each instance that receives
 *                   it
 * @notification_fd: the module's device, which polls readable when there are
 *                   notifications; -1 without the module
 * @buffer_size: the bytes allocated for each CPU, in addition to ftrace's ring
 * @watch: detects lost events in the instance; NULL before
 *         &capture_ops.allocate
 */
struct capture {
	const struct capture_ops *ops;
	struct capture_config config;
	bool is_module;
	bool has_probe_flags;
	bool copies_markers;
	bool repeats_markers;
	int notification_fd;
	u64 buffer_size;
	struct instance_watch *watch;
};

/* @flags are INSTANCE_WATCH_* bits. */
static inline int capture_open_watch(struct capture *capture,
				     unsigned int flags)
{
	const struct capture_config *config = &capture->config;

	if (config->keeps_newest)
		flags |= INSTANCE_WATCH_FLIGHT;
	capture->watch = instance_watch_open(config->ftrace, config->trace,
					     flags);
	return capture->watch ? 0 : -1;
}

struct capture *module_capture_open(int device_fd,
				    const struct capture_config *config);
struct capture *pipe_capture_open(const struct capture_config *config);

#endif /* RINGTAP_CAPTURE_CAPTURE_H */
