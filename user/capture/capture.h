/* SPDX-License-Identifier: GPL-2.0-only */
/* A running kernel as a source of packets: through the module, or without. */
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
	/* Pass on the packets that are full. */
	PUMP_FULL,
	/* Pass on every event so far. */
	PUMP_FLUSH,
	/* The same, and then the packets that end the streams; yet they go on. */
	PUMP_CUT,
	/* The same after capture has stopped, however much there is. */
	PUMP_END,
};

/**
 * struct tap - one CPU's streams; used by one thread at a time
 * @fds: readable when there is something to pump
 * @nr_fds: how many of them there are
 * @spill_fd: readable if the module has drained the ring unasked; -1 if it cannot
 * @steps_back: how often the clock stepped back; as of the last pump
 * @lost: also those that no packet tells of yet; likewise
 * @unencodable: lost events that had no plan, or did not fit it; likewise
 * @pump: passes packets to a sink
 * @count_direct: adds the direct lane's events and losses, and passes none on;
 *                NULL without the module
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
 * struct capture_config - what a capture is for; it keeps a copy
 * @ftrace: set up, with tracing off
 * @trace: the description so far
 * @context: RINGTAP_CONTEXT_* bits for events of the direct lane
 * @buffer_size: for each CPU
 * @max_packet_size: a wish, where the smallest packet is larger
 * @keeps_newest: nobody reads for long, and full buffers lose their oldest events
 */
struct capture_config {
	const struct ftrace *ftrace;
	const struct trace *trace;
	u32 context;
	u64 buffer_size;
	u64 max_packet_size;
	bool keeps_newest;
};

struct capture;

/**
 * struct capture_ops - in the order of their use
 * @add_functions: limits the direct lane's function tracer to a glob, or keeps
 *                 it from one; returns a negative errno. NULL without the module.
 * @add_event: gives a class to a lane, in silence. It returns -EEXIST if the
 *             lane has it, or another negative errno; the direct lane may
 *             return an &enum ringtap_refusal.
 * @allocate: makes the buffers, and sets &capture.buffer_size
 * @has_been_online: whether a CPU that is offline may have events
 * @open_tap: for a CPU that is online, or has been
 * @own_thread: marks the calling thread as the recorder's
 * @start: for the direct lane; tracing_on is the caller's
 * @take_notifications: returns RINGTAP_NOTICE_* bits
 * @resume: lets a module that is loading go on
 * @collect_names: adds the tasks that have exited, and the others too if asked
 * @list_tasks: adds those that are alive
 * @stop: like @start
 * @close: frees it, once the taps are closed
 */
struct capture_ops {
	int (*add_functions)(struct capture *capture, const char *pattern,
			     bool hide);
	int (*add_event)(struct capture *capture,
			 const struct event_class *class,
			 enum ringtap_lane_id lane);
	int (*allocate)(struct capture *capture);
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
 * struct capture - what both kinds share
 * @ops: the kind
 * @config: what it is for
 * @is_module: which kind
 * @repeats_markers: it records a marker once for each instance that gets it
 * @notification_fd: readable when there are notices; -1 if there never are any
 * @buffer_size: bytes for each CPU, besides ftrace's ring
 * @watch: on the instance, from the making of the buffers on; may be NULL
 */
struct capture {
	const struct capture_ops *ops;
	struct capture_config config;
	bool is_module;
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
