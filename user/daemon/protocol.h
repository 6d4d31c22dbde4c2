/* SPDX-License-Identifier: GPL-2.0-only */
/* The control socket's protocol: one request and one reply per connection. */
#ifndef RINGTAP_DAEMON_PROTOCOL_H
#define RINGTAP_DAEMON_PROTOCOL_H

#include <limits.h>

#include "record/latency_watch.h"
#include "record/snapshot.h"
#include "util/io.h"
#include "util/private_file.h"

/*
 * Increment this when the structures below change. The protocol is private to
 * ringtap, and is not a stable interface. But a daemon may outlast an upgrade, so
 * prefer to add members at the end of the request or the reply. That needs no
 * new version: the socket cuts a longer message, and a shorter one leaves them
 * zero.
 */
#define CONTROL_VERSION 1

enum control_op {
	CONTROL_STATUS,
	/* A flight recorder stops and keeps its events; others end. */
	CONTROL_STOP,
	CONTROL_END,
	CONTROL_ROTATE,
	/* The requests up to CONTROL_TAKE are only for flight recorders. */
	CONTROL_RESTART,
	CONTROL_CLEAR,
	CONTROL_SAVE,
	CONTROL_DROP_SAVED,
	CONTROL_WRITE,
	CONTROL_WRITE_SAVED,
	/* Like CONTROL_WRITE, and then forgets those events. */
	CONTROL_TAKE,
	/* These are for any recording, and have a file; see event_files.h. */
	CONTROL_SET,
	CONTROL_LIST_EVENTS,
	NR_CONTROL_OPS,
};

/* The file descriptors that are passed with a request. */
enum control_fd {
	/* The daemon logs its messages about the request to this file. */
	CONTROL_MESSAGES,
	/* A snapshot's empty directory or pipe, or the request's file. */
	CONTROL_OUTPUT,
	NR_CONTROL_FDS,
};

/* How a flight recorder writes CTF. The members are those of &struct ctf_style. */
struct ctf_variant {
	bool is_version_2;
	bool is_compressed;
};

/**
 * struct control_request - a request from a command to the daemon
 * @version: CONTROL_VERSION
 * @op: an &enum control_op
 * @owner: the owner for a snapshot's files
 * @label: the snapshot's name in messages; for CONTROL_SET, the caller's directory
 * @variant: how to write the snapshot; see &control_reply.takes_variant
 * @is_quiet: CONTROL_SET is to print no notes
 */
struct control_request {
	u32 version;
	u32 op;
	struct file_owner owner;
	char label[PATH_MAX];
	struct ctf_variant variant;
	bool is_quiet;
};

enum recording_state {
	STATE_RECORDING,
	STATE_STOPPED,
	/* Something other than ringtap has turned tracing off. */
	STATE_FROZEN,
	STATE_ENDING,
};

/**
 * struct recording_status - the state and counts of a recording
 * @pid: the daemon's pid
 * @state: an &enum recording_state
 * @needed_feature: the &enum format_feature that the output needs, or 0
 * @is_flight: the recording is a flight recorder
 * @uses_module: the recording uses ringtap.ko
 * @is_unreachable: the collector is unreachable
 * @has_snapshot_trigger: --snapshot-on or --snapshot-on-latency was given
 * @elapsed: the recording time in nanoseconds
 * @events: the events so far; a flight recorder includes overwritten events
 * @lost: the events lost so far
 * @gaps: the losses of unknown count
 * @bytes: the bytes passed to the output
 * @buffer_size: the size of the kernel's buffers for one CPU
 * @chunks: the number of chunks, including the current one
 * @snapshots: the snapshots written for those options
 * @failed_snapshots: the snapshots that could not be written
 * @skipped_snapshots: the trigger events that caused no snapshot
 * @output: the output, or a flight recorder's --snapshot-dir
 */
struct recording_status {
	s32 pid;
	u32 state;
	u32 needed_feature;
	bool is_flight;
	bool uses_module;
	bool is_unreachable;
	bool has_snapshot_trigger;
	u64 elapsed;
	u64 events;
	u64 lost;
	u64 gaps;
	u64 bytes;
	u64 buffer_size;
	u64 chunks;
	u64 snapshots;
	u64 failed_snapshots;
	u64 skipped_snapshots;
	char output[PATH_MAX];
};

/**
 * struct latency_status - the state of --snapshot-on-latency
 * @last_wait: the last wait that caused a snapshot; all zeros if none has
 * @lost: the events that the trigger has lost
 * @exited: its pids whose threads have exited
 * @limits: how often the option was given
 * @waits: the waits of its tasks, whether or not they exceeded a limit
 * @longest_wait: the longest of them; all zeros if there is none
 */
struct latency_status {
	struct task_wait last_wait;
	u64 lost;
	u64 exited;
	u64 limits;
	u64 waits;
	struct task_wait longest_wait;
};

/**
 * struct control_reply - the daemon's reply
 * @version: CONTROL_VERSION; a request with another version is not carried out
 * @error: 0 or -1
 * @status: the recording's status after the request
 * @snapshot: describes the snapshot, after a write request
 * @latency: goes with @status
 * @takes_variant: the daemon heeds &control_request.variant. An older one writes
 *                 plain CTF 1.8 in any case.
 * @variant: what the recording was started with
 * @instance: the name of its ftrace instance, or "top"; empty for an older daemon
 * @has_named_instance: -B has chosen that instance
 * @tracer: its tracer, or "nop"
 * @has_direct_tracer: that tracer runs on the direct lane
 * @writes_ctf_directory: its output can be read while it runs
 */
struct control_reply {
	u32 version;
	s32 error;
	struct recording_status status;
	struct snapshot_figures snapshot;
	struct latency_status latency;
	bool takes_variant;
	struct ctf_variant variant;
	char instance[RINGTAP_NAME_SIZE];
	bool has_named_instance;
	char tracer[RINGTAP_NAME_SIZE];
	bool has_direct_tracer;
	bool writes_ctf_directory;
};

int control_send(int socket, const struct control_request *request,
		 const int *fds, size_t nr_fds);
int control_receive(int socket, struct control_request *request,
		    int fds[NR_CONTROL_FDS]);

#endif /* RINGTAP_DAEMON_PROTOCOL_H */
