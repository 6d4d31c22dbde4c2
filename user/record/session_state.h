/* SPDX-License-Identifier: GPL-2.0-only */
/* The state of a recording, shared by the files that work on it. */
#ifndef RINGTAP_RECORD_SESSION_STATE_H
#define RINGTAP_RECORD_SESSION_STATE_H

#include "record/code_watch.h"
#include "record/ending.h"
#include "record/lanes.h"
#include "record/mapping_watch.h"
#include "record/readers.h"

struct session;

/**
 * struct session_output - where a session's packets go
 * @sink: receives the packets
 * @declare: called when the trace has new event classes
 * @pump: if set, there are no reader threads, and this waiter is scheduled when
 *        there is data to read
 * @notify: optional; called with RINGTAP_NOTICE_* bits, and returns 0 or -1
 */
struct session_output {
	struct packet_sink *sink;
	int (*declare)(void *output);
	struct waiter *pump;
	int (*notify)(struct session_output *output, u32 notifications);
};

/**
 * struct session - a recording
 * @options: the command line
 * @trace: the trace's clock, event classes and side data
 * @names: the names of the tasks seen since the last age_task_names()
 * @older_names: the names from the period before that call
 * @code: tracks the kernel's symbols
 * @mappings: tracks the mappings of user processes, with --user-stacks
 * @loop: the main thread's loop. A waiter ends the recording by returning 1.
 * @end_reached: wakes up @loop when @ending has reached the end
 * @notifications: waits for the module's notifications. Without the module, it
 *                 is a timer that polls for task names and new CPUs.
 * @failure: waits for a reader thread to fail
 * @workload: the command
 * @ending: decides when the recording ends
 * @isolated: the isolated CPUs, which the recorder must not disturb
 * @cgroup_fd: the directory of --cgroup, or -1
 * @ftrace: the instance and its settings
 * @capture: the source of the packets; NULL after session_release()
 * @lanes: the recorded events
 * @readers: the per-CPU readers; none for a latency tracer, which has no
 *           packets
 * @output: receives the packets; not owned
 * @running: the main thread has started tracing and has not yet paused it. The
 *           ending thread may have cleared @is_on already.
 * @switch_lock: protects the members from @is_on to @switch_error, because the
 *               ending thread also stops tracing
 * @is_on: the kernel is tracing
 * @started: when tracing last started, on CLOCK_MONOTONIC
 * @stopped: when tracing last stopped, on CLOCK_MONOTONIC
 * @end: when tracing last stopped, on the trace's clock
 * @switch_error: the result of stopping tracing
 * @elapsed: the total tracing time up to the last stop
 * @used_module: @capture uses, or used, the module
 * @buffer_size: the size of all the kernel's buffers for one CPU
 * @has_begun: tracing and the command were started
 * @top_was_off: the top instance was off at the start, so it refused markers
 * @markers_before: the top instance's count of markers at the start
 * @missed_markers: the markers that went to the top instance while recording
 * @findings: the instance watch's results, saved by session_release()
 * @repeated_markers: a copy of &capture.repeats_markers for the summary, which
 *                    is printed after @capture is freed
 * @kept_instance: the path of the instance that -k has kept, or NULL
 */
struct session {
	struct record_options *options;
	struct trace trace;
	struct task_names names;
	struct task_names older_names;
	struct code_watch code;
	struct mapping_watch mappings;
	struct loop loop;
	struct waiter end_reached;
	struct waiter notifications;
	struct waiter failure;
	struct workload workload;
	struct ending ending;
	struct cpus isolated;
	int cgroup_fd;
	struct ftrace ftrace;
	struct capture *capture;
	struct lanes lanes;
	struct readers readers;
	struct session_output *output;
	bool running;
	pthread_mutex_t switch_lock;
	bool is_on;
	u64 started;
	u64 stopped;
	u64 end;
	int switch_error;
	u64 elapsed;
	bool used_module;
	u64 buffer_size;
	bool has_begun;
	bool top_was_off;
	u64 markers_before;
	u64 missed_markers;
	struct instance_watch_findings findings;
	bool repeated_markers;
	char *kept_instance;
};

#endif /* RINGTAP_RECORD_SESSION_STATE_H */
