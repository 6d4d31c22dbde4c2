/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Runs libbabeltrace2 in a child process. On damaged input the library logs to
 * standard error, may abort or loop, and may allocate whatever a damaged length asks for.
 */
#ifndef RINGTAP_FORMAT_BABELTRACE_CHILD_H
#define RINGTAP_FORMAT_BABELTRACE_CHILD_H

#include "util/mem.h"

#define CHILD_REASON_SIZE 1024
/* child_run() returns this if the input is at fault. */
#define CHILD_REFUSED 1

/**
 * struct child - one piece of work for a child process
 * @work: Returns 0, or -1 after child_refuse() or child_fail().
 * @state: the argument of @work; the parent gets its bytes when @work returns
 * @state_size: the size of @state
 * @total: what the calls of child_advance() add up to, or 0 to show no progress
 * @reason: receives the text of child_refuse(), or says that the child crashed
 */
struct child {
	int (*work)(void *state);
	void *state;
	size_t state_size;
	u64 total;
	char reason[CHILD_REASON_SIZE];
};

int child_run(struct child *child);

/* Only the child calls these. */
int child_refuse(const char *format, ...) __printf(1, 2);
int child_fail(const char *format, ...) __printf(1, 2);
void child_limit_time(u64 ns);
void child_advance(u64 bytes);

#endif /* RINGTAP_FORMAT_BABELTRACE_CHILD_H */
