// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "util/buf.h"
#include "util/log.h"
#include "util/units.h"

#define PROGRESS_PERIOD_MS 500

static bool is_quiet;
static bool hides_warnings;
static __thread const char *subject;
static int limited_fd = -1;
static u64 size_limit;
static bool progress_shown;
static u64 progress_due_ms;

void log_set_quiet(bool quiet)
{
	is_quiet = quiet;
}

bool log_is_quiet(void)
{
	return is_quiet;
}

void log_hide_warnings(void)
{
	hides_warnings = true;
}

/*
 * The calling thread's messages begin with @name, until it is set to NULL. A
 * command that works on several instances names the current one in this way.
 */
void log_set_subject(const char *name)
{
	subject = name;
}

/*
 * Limits the size of the log file that standard error currently appends to. The
 * descriptor is duplicated, because standard error may be redirected later.
 */
void log_set_size_limit(u64 max_size)
{
	limited_fd = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0);
	/*
	 * The store to limited_fd must not pass this store, or another thread
	 * could see the limit without the descriptor, and skip a truncation.
	 * Pairs with the acquire in enforce_size_limit().
	 */
	__atomic_store_n(&size_limit, max_size, __ATOMIC_RELEASE);
}

/*
 * Removes the size limit. limited_fd stays open, because another thread may
 * still be using it.
 */
void log_clear_size_limit(void)
{
	__atomic_store_n(&size_limit, 0, __ATOMIC_RELAXED);
}

/*
 * Truncates the log file to half of the limit once it exceeds the limit. The
 * oldest messages are kept, because they show how a problem began.
 */
static void enforce_size_limit(void)
{
	/*
	 * The read of limited_fd must not pass this load, or this thread could
	 * see the limit but still use the descriptor -1. Pairs with the release
	 * in log_set_size_limit().
	 */
	off_t limit = (off_t)__atomic_load_n(&size_limit, __ATOMIC_ACQUIRE);

	if (limit && lseek(limited_fd, 0, SEEK_END) > limit &&
	    !ftruncate(limited_fd, limit / 2))
		dprintf(limited_fd, "\nringtap: (messages left out)\n");
}

/*
 * vwarnx() and error() are not used, because a message can quote untrusted text,
 * which must be escaped, and must reach the log file in a single write.
 */
static __printf(3, 0) void print(const char *kind, int error,
				 const char *format, va_list args)
{
	struct buf line __autobuf = {};
	char *text;

	if (vasprintf(&text, format, args) < 0)
		return;
	if (progress_shown)
		buf_puts(&line, "\r\033[K");
	buf_printf(&line, "ringtap: %s", kind);
	if (subject) {
		buf_add_visible(&line, subject, strlen(subject), "");
		buf_puts(&line, ": ");
	}
	buf_add_visible(&line, text, strlen(text), "\n\t");
	if (error)
		buf_printf(&line, ": %s", strerror(abs(error)));
	enforce_size_limit();
	fprintf(stderr, "%s\n", line.data);
	free(text);
}

void note(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	if (!is_quiet)
		print("", 0, format, args);
	va_end(args);
}

void note_always(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	print("", 0, format, args);
	va_end(args);
}

void warning(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	if (!hides_warnings)
		print("warning: ", 0, format, args);
	va_end(args);
}

void log_error(int error, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	print("", error, format, args);
	va_end(args);
}

void progress(const char *work, u64 done, u64 total)
{
	u64 now_ms = clock_ns(CLOCK_MONOTONIC_COARSE) / NS_PER_MS;

	if (now_ms < progress_due_ms)
		return;

	if (progress_due_ms && total && !is_quiet && isatty(STDERR_FILENO)) {
		fprintf(stderr, "\rringtap: %s: %llu%%", work,
			min_u64(done * 100 / total, 100));
		progress_shown = true;
	}
	progress_due_ms = now_ms + PROGRESS_PERIOD_MS;
}

void progress_end(void)
{
	if (progress_shown)
		fputs("\r\033[K", stderr);
	progress_shown = false;
	progress_due_ms = 0;
}
