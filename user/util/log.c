// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "util/buf.h"
#include "util/log.h"

#define PROGRESS_PERIOD_MS 500

static bool is_quiet;
static int bounded_fd = -1;
static u64 bounded_size;
static bool progress_shown;
static u64 progress_due_ms;

void log_set_quiet(bool quiet)
{
	is_quiet = quiet;
}

/* For the file that standard error appends to now; it may be lent out later. */
void log_bound(u64 max_size)
{
	bounded_fd = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0);
	__atomic_store_n(&bounded_size, max_size, __ATOMIC_RELEASE);
}

/* The descriptor stays open, as another thread may be using it. */
void log_unbound(void)
{
	__atomic_store_n(&bounded_size, 0, __ATOMIC_RELAXED);
}

/* The first messages stay, as they tell how the trouble began. */
static void make_room(void)
{
	/* Pairs with the release in log_bound(). */
	off_t limit = (off_t)__atomic_load_n(&bounded_size, __ATOMIC_ACQUIRE);

	if (limit && lseek(bounded_fd, 0, SEEK_END) > limit &&
	    !ftruncate(bounded_fd, limit / 2))
		dprintf(bounded_fd, "\nringtap: (messages left out)\n");
}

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
	buf_add_visible(&line, text, strlen(text), "\n\t");
	if (error)
		buf_printf(&line, ": %s", strerror(abs(error)));
	make_room();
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

void warning(const char *format, ...)
{
	va_list args;

	va_start(args, format);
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
	struct timespec now;
	u64 now_ms;

	clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
	now_ms = now.tv_sec * 1000ull + now.tv_nsec / 1000000;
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
