/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Waits for a reason to end a recording, and then stops tracing. This runs in a
 * thread of its own, because all the other threads may be blocked on the
 * output.
 */
#ifndef RINGTAP_RECORD_ENDING_H
#define RINGTAP_RECORD_ENDING_H

#include "record/options.h"
#include "record/workload.h"
#include "util/thread.h"

/*
 * A byte sent to &ending.request_fd. It announces a stop or reset request that
 * the main thread may be too busy to read from the control socket.
 */
enum early_request {
	EARLY_STOP = 's',
	EARLY_RESET = 'r',
};

/**
 * struct ending - the conditions that end a recording, and their state
 * @options: has the duration
 * @pids: without a command, the recording ends when these tasks have exited
 * @workload: the command, if any; the thread reaps it until @is_reached is set
 * @signal_fd: a signalfd for the terminating signals and SIGCHLD. It is -1 for a
 *             follower in a group, which only the leader ends.
 * @request_fd: a FIFO of &enum early_request bytes, or -1. The daemon sets it,
 *              and ending_close() closes it.
 * @wake_fd: an eventfd that makes the thread check the conditions again
 * @reached_fd: an eventfd that wakes up the main thread when the end is reached
 * @halt: stops tracing. The thread calls it at most once, and never after
 *        @is_reached is set.
 * @thread: the ending thread; valid if @has_thread
 * @has_thread: @thread has been started
 * @lock: protects the members below
 * @is_armed: tracing has started
 * @deadline: when --duration expires, on CLOCK_MONOTONIC; 0 for never
 * @signalled: when the first signal arrived, on CLOCK_MONOTONIC; 0 if none has
 * @by_terminal: a signal came from the terminal, so the command received it too
 * @is_halted: @halt has been called, or must not be called any more
 * @is_reached: the main thread must end the recording
 * @exit_on_stall: exit if the output has stalled, instead of waiting for it
 * @warned_of_stall: the warning about a stalled output has been logged
 * @is_closing: the thread must exit
 */
struct ending {
	const struct record_options *options;
	const struct pids *pids;
	struct workload *workload;
	int signal_fd;
	int request_fd;
	int wake_fd;
	int reached_fd;
	struct thread_step halt;
	pthread_t thread;
	bool has_thread;
	pthread_mutex_t lock;
	bool is_armed;
	u64 deadline;
	u64 signalled;
	bool by_terminal;
	bool is_halted;
	bool is_reached;
	bool exit_on_stall;
	bool warned_of_stall;
	bool is_closing;
};

void ending_init(struct ending *ending, const struct record_options *options,
		 struct workload *workload);
int ending_open(struct ending *ending);
int ending_start_thread(struct ending *ending, struct thread_step prepare,
			struct thread_step halt_tracing);
void ending_arm(struct ending *ending);
void ending_announce(const struct ending *ending);
void ending_halt(struct ending *ending);
bool ending_take_signals(struct ending *ending);
bool ending_is_reached(struct ending *ending);
bool ending_take_over(struct ending *ending);
void ending_close(struct ending *ending);

#endif /* RINGTAP_RECORD_ENDING_H */
