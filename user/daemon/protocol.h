/* SPDX-License-Identifier: GPL-2.0-only */
/* What goes through a daemon's control socket: one request, and one reply. */
#ifndef RINGTAP_DAEMON_PROTOCOL_H
#define RINGTAP_DAEMON_PROTOCOL_H

#include <limits.h>

#include "record/flight.h"
#include "util/io.h"

/* Changes with these structures. Only ringtap speaks this, so it is no promise. */
#define CONTROL_VERSION 1

enum control_op {
	CONTROL_STATUS,
	/* A flight recorder keeps its data; any other recording ends. */
	CONTROL_STOP,
	CONTROL_END,
	CONTROL_ROTATE,
	/* The rest are for flight recorders. */
	CONTROL_RESTART,
	CONTROL_CLEAR,
	CONTROL_SAVE,
	CONTROL_DROP_SAVED,
	CONTROL_WRITE,
	CONTROL_WRITE_SAVED,
	NR_CONTROL_OPS,
};

/* The files that come with a request. */
enum control_fd {
	/* Gets the daemon's messages about it. */
	CONTROL_MESSAGES,
	/* To write a snapshot to: an empty directory, or a pipe for a stream. */
	CONTROL_OUTPUT,
	NR_CONTROL_FDS,
};

/**
 * struct control_request - from a command
 * @version: CONTROL_VERSION
 * @op: an &enum control_op
 * @owner: of a snapshot's files
 * @label: what messages call the snapshot
 */
struct control_request {
	u32 version;
	u32 op;
	struct file_owner owner;
	char label[PATH_MAX];
};

enum recording_state {
	STATE_RECORDING,
	STATE_STOPPED,
	/* Something other than ringtap has stopped it. */
	STATE_FROZEN,
	STATE_ENDING,
};

/**
 * struct recording_status - how a recording is doing
 * @pid: of its daemon
 * @state: an &enum recording_state
 * @needed_feature: the &enum format_feature that its output needs, or 0
 * @is_flight: it has no output
 * @uses_module: and does not read ftrace from user space
 * @is_cut_off: from its collector
 * @has_snapshot_trigger: it has --snapshot-on
 * @elapsed: how long it has recorded
 * @events: so far; for a flight recorder, overwritten ones too
 * @lost: so far
 * @gaps: losses of unknown count
 * @bytes: given to the output
 * @buffer_size: of the kernel's buffers, for each CPU
 * @chunks: begun
 * @snapshots: written for --snapshot-on
 * @failed_snapshots: not written
 * @skipped_snapshots: events that came too soon to have one
 * @output: where the trace goes, or the snapshots
 */
struct recording_status {
	s32 pid;
	u32 state;
	u32 needed_feature;
	bool is_flight;
	bool uses_module;
	bool is_cut_off;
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
 * struct control_reply - from the daemon
 * @version: CONTROL_VERSION; if the request had another, nothing was done
 * @error: 0 or -1
 * @status: afterwards
 * @snapshot: what was written
 */
struct control_reply {
	u32 version;
	s32 error;
	struct recording_status status;
	struct snapshot_figures snapshot;
};

int control_send(int socket, const struct control_request *request,
		 const int *fds, size_t nr_fds);
int control_receive(int socket, struct control_request *request,
		    int fds[NR_CONTROL_FDS]);

#endif /* RINGTAP_DAEMON_PROTOCOL_H */
