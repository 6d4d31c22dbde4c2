/* SPDX-License-Identifier: GPL-2.0-only */
/* Watches for whatever ends a recording. */
#ifndef RINGTAP_RECORD_ENDING_H
#define RINGTAP_RECORD_ENDING_H

#include "record/options.h"
#include "record/workload.h"

/**
 * struct ending - the conditions, and which was met
 * @options: has the duration and the pids
 * @workload: the command, if any
 * @signal_fd: readable when a signal has come
 * @deadline: on the monotonic clock; 0 for none
 * @signalled: a signal asked for the end
 * @by_terminal: it came from the terminal, so the command had it too
 */
struct ending {
	const struct record_options *options;
	struct workload *workload;
	int signal_fd;
	u64 deadline;
	bool signalled;
	bool by_terminal;
};

int ending_init(struct ending *ending, const struct record_options *options,
		struct workload *workload);
void ending_start_clock(struct ending *ending);
bool ending_take_signals(struct ending *ending);
bool ending_has_come(struct ending *ending);
int ending_timeout_ms(const struct ending *ending);

#endif /* RINGTAP_RECORD_ENDING_H */
