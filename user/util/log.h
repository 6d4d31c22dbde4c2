/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Messages to standard error. Whoever knows the cause of a failure reports it,
 * once, and its callers only pass -1 on. Functions that return a negative errno
 * instead say so, and are silent.
 */
#ifndef RINGTAP_UTIL_LOG_H
#define RINGTAP_UTIL_LOG_H

#include "util/mem.h"

enum exit_status {
	EXIT_USAGE = 2,
	EXIT_EVENTS_LOST = 3,
};

void log_set_quiet(bool quiet);
void log_bound(u64 max_size);
void log_unbound(void);
/* Silenced by -q. */
void note(const char *format, ...) __printf(1, 2);
void warning(const char *format, ...) __printf(1, 2);
void log_error(int error, const char *format, ...) __printf(2, 3);

/* These are -1. The second adds the text of an errno of either sign. */
#define fail(...) (log_error(0, __VA_ARGS__), -1)
#define fail_with(error, ...) (log_error(error, __VA_ARGS__), -1)

/* Shows how far long work is, if it is long and there is a terminal. */
void progress(const char *work, u64 done, u64 total);
void progress_end(void);

#endif /* RINGTAP_UTIL_LOG_H */
