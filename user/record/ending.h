/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Watches for whatever ends a recording, and stops tracing then. It has a thread
 * of its own, as every other one may be waiting for the output.
 */
#ifndef RINGTAP_RECORD_ENDING_H
#define RINGTAP_RECORD_ENDING_H

#include "record/options.h"
#include "record/workload.h"
#include "util/thread.h"

/* A byte for &ending.request_fd: the main thread has yet to take such an order. */
enum early_request {
	EARLY_STOP = 's',
	EARLY_RESET = 'r',
};

/**
 * struct ending - the conditions, and which was met
 * @options: has the duration and the pids
 * @workload: the command, if any; the thread reaps it until @has_come
 * @signal_fd: readable when a signal has come
 * @request_fd: brings an &enum early_request; -1, unless the caller hands one over
 * @wake_fd: has the thread look again
 * @come_fd: readable once @has_come
 * @halt: stops tracing; the thread calls it, and never after @has_come
 * @thread: see @has_thread
 * @has_thread: that is running
 * @lock: guards the rest
 * @is_armed: tracing has begun
 * @deadline: on the monotonic clock; 0 for none
 * @signalled: when a signal first asked for the end; likewise
 * @by_terminal: one came from the terminal, so the command had it too
 * @is_halted: tracing is over
 * @has_come: the main thread is to end the recording
 * @is_impatient: an output that has stalled is not to be waited for
 * @has_told_of_stall: the user knows what the program waits for
 * @is_closing: the thread is to end
 */
struct ending {
	const struct record_options *options;
	struct workload *workload;
	int signal_fd;
	int request_fd;
	int wake_fd;
	int come_fd;
	struct thread_step halt;
	pthread_t thread;
	bool has_thread;
	pthread_mutex_t lock;
	bool is_armed;
	u64 deadline;
	u64 signalled;
	bool by_terminal;
	bool is_halted;
	bool has_come;
	bool is_impatient;
	bool has_told_of_stall;
	bool is_closing;
};

void ending_init(struct ending *ending, const struct record_options *options,
		 struct workload *workload);
int ending_open(struct ending *ending);
int ending_watch(struct ending *ending, struct thread_step prepare,
		 struct thread_step halt_tracing);
void ending_arm(struct ending *ending);
bool ending_take_signals(struct ending *ending);
bool ending_has_come(struct ending *ending);
bool ending_declare(struct ending *ending);
void ending_close(struct ending *ending);

#endif /* RINGTAP_RECORD_ENDING_H */
