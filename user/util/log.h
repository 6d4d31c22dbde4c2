/* SPDX-License-Identifier: GPL-2.0-only */
/*
 * Messages to standard error. The function that knows the cause of a failure
 * logs it once and returns -1, and its callers only propagate the -1. A
 * function that returns a negative errno instead is documented as such, and
 * logs nothing.
 */
#ifndef RINGTAP_UTIL_LOG_H
#define RINGTAP_UTIL_LOG_H

#include "util/mem.h"

enum exit_status {
	EXIT_USAGE = 2,
	EXIT_EVENTS_LOST = 3,
};

void log_set_quiet(bool quiet);
bool log_is_quiet(void);
void log_hide_warnings(void);
void log_set_subject(const char *name);
void log_set_size_limit(u64 max_size);
void log_clear_size_limit(void);
/* The option -q suppresses note(), but not warnings or errors. */
void note(const char *format, ...) __printf(1, 2);
/* -q does not suppress this note, which is for the results in a log. */
void note_always(const char *format, ...) __printf(1, 2);
void warning(const char *format, ...) __printf(1, 2);
void log_error(int error, const char *format, ...) __printf(2, 3);

/*
 * Both macros log an error and evaluate to -1. fail_with() appends the text for
 * @error, which is a positive or negative errno.
 */
#define fail(...) (log_error(0, __VA_ARGS__), -1)
#define fail_with(error, ...) (log_error(error, __VA_ARGS__), -1)

/*
 * Shows the percentage done, but only if standard error is a terminal and the
 * work has already taken half a second. Call progress_end() afterwards.
 */
void progress(const char *work, u64 done, u64 total);
void progress_end(void);

#endif /* RINGTAP_UTIL_LOG_H */
