// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>
#include <sys/ioctl.h>
#include <time.h>

#include "ftrace/clock.h"
#include "ftrace/kallsyms.h"
#include "record/code_watch.h"
#include "util/io.h"
#include "util/units.h"

#define POLL_NS (250 * NS_PER_MS)

static u64 trace_time(const struct code_watch *watch)
{
	return clock_now(watch->instance, &watch->trace->clock);
}

static int read_bpf_reports(struct waiter *waiter)
{
	struct code_watch *watch = container_of(waiter, struct code_watch,
						reports);
	double ticks_per_ns = (double)watch->trace->clock.frequency / NS_PER_S;
	struct bpf_reports reports = {};
	const struct bpf_report *report;

	bpf_watch_take(&watch->bpf, &reports);
	vec_for_each(report, &reports) {
		u64 now = trace_time(watch),
		    age = kernel_clock_ns(CLOCK_MONOTONIC) - report->time;

		code_map_report(&watch->map, report->symbol,
				now - (u64)((double)age * ticks_per_ns));
		watch->has_changed = true;
	}
	free(reports.items);
	return 0;
}

/*
 * Appends each module's name and address to @list. The other columns of
 * /proc/modules are left out, because they change while a module stays loaded.
 * Returns true if a module is being loaded.
 */
static bool list_modules(struct buf *list)
{
	struct buf text __autobuf = {};
	struct strings lines = {};
	char **line;

	read_file_at(AT_FDCWD, "/proc/modules", &text);
	strings_split(&lines, buf_text(&text), "\n");
	vec_for_each(line, &lines)
		buf_printf(list, "%.*s%s\n", (int)strcspn(*line, " "), *line,
			   strstr(*line, " 0x") ?: "");
	strings_free(&lines);
	return strstr(buf_text(&text), " Loading ");
}

/*
 * If @module_waits, the new module is blocked until the recorder resumes it, so
 * none of its code has run yet. Otherwise, it may have run at any time since
 * the last check.
 */
static void read_symbols(struct code_watch *watch, bool module_waits)
{
	struct buf text __autobuf = {};
	u64 now;

	if (!kallsyms_try_read(&text) && watch->is_needed)
		kallsyms_warn_hidden();
	now = trace_time(watch);
	read_bpf_reports(&watch->reports);
	if (text.size)
		code_map_take_kallsyms(&watch->map, &text,
				       module_waits ? now : watch->last_check,
				       now);
	if (!watch->is_read) {
		watch->core_size = text.size;
		watch->core = text;
		text = (struct buf){};
	}
	watch->is_read = true;
	watch->has_changed = true;
}

/*
 * Updates the symbols. Reading kallsyms is slow, so it is done only on the
 * first call and when the list of modules has changed.
 */
void code_watch_check(struct code_watch *watch)
{
	struct buf modules = {};
	u64 time = trace_time(watch);
	bool is_loading = list_modules(&modules);

	if (!watch->is_read || is_loading ||
	    !streq(buf_text(&modules), buf_text(&watch->modules)))
		read_symbols(watch, is_loading && watch->map.tracks_modules);
	buf_free(&watch->modules);
	watch->modules = modules;
	watch->last_check = time;
}

static int poll_modules(struct waiter *waiter)
{
	code_watch_check(container_of(waiter, struct code_watch, poll));
	waiter_set_timeout(waiter, POLL_NS);
	return 0;
}

/*
 * @device_fd is the recording's /dev/ringtap, or negative without the module.
 *
 * If ringtap.ko supports it, every module load and unload waits for the
 * recorder, which must then call code_watch_check(). Otherwise, a timer polls
 * /proc/modules.
 */
void code_watch_start(struct code_watch *watch, struct loop *loop,
		      int device_fd)
{
	watch->is_on = true;
	bpf_watch_open(&watch->bpf);
	watch->map.has_bpf_reports = watch->bpf.fd >= 0;
	loop_add(loop, &watch->reports, watch->bpf.fd, read_bpf_reports);
	watch->map.tracks_modules = device_fd >= 0 &&
				    !ioctl(device_fd, RINGTAP_IOC_HOLD_MODULES,
					   NULL);
	if (watch->map.tracks_modules)
		return;
	loop_add(loop, &watch->poll, -1, poll_modules);
	poll_modules(&watch->poll);
}

/*
 * Call this when a CPU has come online. The CPU has no perf event, even if it
 * had one before it went offline, so all the events are reopened.
 */
void code_watch_renew_cpus(struct code_watch *watch)
{
	if (!watch->map.has_bpf_reports)
		return;
	read_bpf_reports(&watch->reports);
	perf_rings_close(&watch->bpf);
	bpf_watch_open(&watch->bpf);
	watch->map.has_bpf_reports = watch->bpf.fd >= 0;
	watch->reports.fd = watch->bpf.fd;
}

/* Stores in the trace the symbols of all the code seen so far. */
void code_watch_describe(struct code_watch *watch)
{
	struct buf *kallsyms = &watch->trace->texts[TEXT_KALLSYMS];
	struct buf *moves = &watch->trace->texts[TEXT_MOVES];

	code_watch_check(watch);
	read_bpf_reports(&watch->reports);
	if (!watch->has_changed || !watch->core_size) {
		watch->has_changed = false;
		return;
	}
	if (watch->core.size) {
		buf_free(kallsyms);
		*kallsyms = watch->core;
		watch->core = (struct buf){};
	}
	buf_resize(kallsyms, watch->core_size);
	code_map_print(&watch->map, kallsyms);
	buf_resize(moves, 0);
	buf_add(moves, buf_text(&watch->map.moves), watch->map.moves.size);
	watch->has_changed = false;
}

void code_watch_free(struct code_watch *watch)
{
	if (watch->is_on)
		perf_rings_close(&watch->bpf);
	code_map_free(&watch->map);
	buf_free(&watch->core);
	buf_free(&watch->modules);
}
