/* SPDX-License-Identifier: GPL-2.0-only */
/* One recording, from setting ftrace up to putting it back. */
#ifndef RINGTAP_RECORD_SESSION_H
#define RINGTAP_RECORD_SESSION_H

#include "record/code_watch.h"
#include "record/ending.h"
#include "record/lanes.h"
#include "record/readers.h"

struct session;

/**
 * struct session_output - where a session's packets go
 * @sink: takes them
 * @declare: the trace has new event classes
 * @pump: if set, there are no threads, and it is made due when there is data
 * @noticed: if set, is told of RINGTAP_NOTICE_* bits; returns 0 or -1
 */
struct session_output {
	struct packet_sink *sink;
	int (*declare)(void *output);
	struct waiter *pump;
	int (*noticed)(struct session_output *output, u32 notices);
};

/**
 * struct session - a recording
 * @options: what the user asked for
 * @trace: its description
 * @names: of the tasks seen so far
 * @older_names: see age_task_names()
 * @code: the kernel's symbols
 * @loop: all that the main thread waits for. A waiter's 1 ends the recording.
 * @end_has_come: in @loop
 * @notices: likewise; without the module, a timer
 * @failure: likewise, for a reader's
 * @workload: the command
 * @ending: what ends it
 * @isolated: the CPUs to leave alone
 * @ftrace: as set up
 * @capture: the source of its packets
 * @lanes: its events
 * @readers: its CPUs; none for a latency tracer, which makes no packets
 * @output: the caller's
 * @running: between start and stop, as far as the main thread has come
 * @switch_lock: guards the members up to @switch_error, as @ending stops tracing too
 * @is_on: the kernel is tracing
 * @started: when it last began to, on the monotonic clock
 * @stopped: when it last ceased to, likewise
 * @end: the same moment in the trace's clock
 * @switch_error: how that went
 * @elapsed: how long it ran, up to the last stop
 * @used_module: @capture was the module's
 * @buffer_size: of all kernel buffers, for each CPU
 * @has_begun: tracing and the command were started
 * @top_was_off: the top instance refused markers
 * @markers_before: how many the top instance had had at the start
 * @missed_markers: how many more it had at the stop
 * @findings: the watch's, once the capture is closed
 * @repeated_markers: see &capture.repeats_markers
 * @kept_instance: the directory that -k has left, or NULL
 */
struct session {
	struct record_options *options;
	struct trace trace;
	struct task_names names;
	struct task_names older_names;
	struct code_watch code;
	struct loop loop;
	struct waiter end_has_come;
	struct waiter notices;
	struct waiter failure;
	struct workload workload;
	struct ending ending;
	struct cpus isolated;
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

int session_init(struct session *session, struct record_options *options);
int session_set_up(struct session *session);
int session_start(struct session *session, struct session_output *output);
int session_run(struct session *session);
u64 session_now(const struct session *session);
void session_hide_thread(void *context);
int session_pause(struct session *session);
int session_resume(struct session *session);
int session_stop(struct session *session);
void session_release(struct session *session);
void session_free(struct session *session);

#endif /* RINGTAP_RECORD_SESSION_H */
