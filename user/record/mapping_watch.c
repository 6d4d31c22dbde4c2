// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <unistd.h>

#include "capture/mapping_lines.h"
#include "ftrace/clock.h"
#include "ftrace/tracefs.h"
#include "model/mappings.h"
#include "record/mapping_watch.h"
#include "util/log.h"
#include "util/units.h"

/*
 * A period ends when it has this many bytes of changes. Two periods of the
 * largest size must fit in MAX_TEXT_SIZE.
 */
#define PERIOD_SIZE (64 * MIB)
#define PERIOD_SIZE_FOR_NEWEST (8 * MIB)
#define SMALLEST_PERIOD_SIZE (256 * KIB)
/* The rings are not read again this soon, so that one read takes many records. */
#define READ_DELAY_NS (10 * NS_PER_MS)

static bool is_running(const struct mapping_watch *watch)
{
	return watch->trace && watch->rings.fd >= 0;
}

static size_t size_of_changes(const struct mapping_watch *watch)
{
	return watch->lines.size - watch->list_size;
}

/* The rings must be open already, or a change during the listing is missed. */
static void list_all(struct mapping_watch *watch)
{
	mapping_lines_from_proc(&watch->lines,
				kernel_clock_ns(watch->clock_id));
	watch->has_changed = true;
}

static void begin_period(struct mapping_watch *watch)
{
	if (watch->older_lines.size)
		watch->dropped_until = watch->begin;
	watch->begin = kernel_clock_ns(watch->clock_id);
	buf_free(&watch->older_lines);
	watch->older_lines = watch->lines;
	watch->lines = (struct buf){};
	list_all(watch);
	watch->list_size = watch->lines.size;
}

static void limit_size(struct mapping_watch *watch)
{
	if (size_of_changes(watch) <
	    (watch->keeps_newest ? PERIOD_SIZE_FOR_NEWEST : PERIOD_SIZE))
		return;
	if (watch->older_lines.size && !watch->keeps_newest &&
	    !watch->has_dropped) {
		warning("there are too many mappings to keep, so the oldest user stacks will have no names; record in chunks, with --rotate-time");
		watch->has_dropped = true;
	}
	begin_period(watch);
}

/* Returns true if there were any records. */
static bool take_records(struct mapping_watch *watch, struct perf_rings *rings)
{
	struct buf records __autobuf = {};
	u64 lost_after = perf_rings_take(rings, &records);

	mapping_lines_from_perf(&watch->lines, &records);
	watch->has_changed |= !!records.size;
	if (lost_after) {
		if (!watch->has_lost)
			warning("some changes of mappings were lost, as they came faster than the recorder read them, so some user stacks will have no names");
		watch->has_lost = true;
		mappings_print_change(&watch->lines, ALL_LOST, lost_after, 0,
				      0);
		list_all(watch);
	}
	limit_size(watch);
	return records.size;
}

static int serve(struct waiter *waiter)
{
	struct mapping_watch *watch = container_of(waiter, struct mapping_watch,
						   waiter);

	waiter->fd = watch->rings.fd;
	if (take_records(watch, &watch->rings)) {
		waiter->fd = -1;
		waiter_set_timeout(waiter, READ_DELAY_NS);
	}
	return 0;
}

static int open_rings(struct mapping_watch *watch)
{
	int err = mapping_rings_open(&watch->rings, watch->clock_id);

	watch->waiter.fd = watch->rings.fd;
	if ((err == -EACCES || err == -EPERM) && geteuid())
		return fail(
			"--user-stacks needs perf events on all CPUs, and locked memory for them; " MAPPING_RINGS_FIX
			"; -O userstacktrace records stacks without names");
	if (err)
		return fail_with(
			err,
			"--user-stacks needs perf events to follow the mappings of processes, and cannot open them");
	return 0;
}

/* The caller must call mapping_watch_free() later, even after a failure. */
int mapping_watch_start(struct mapping_watch *watch, struct trace *trace,
			struct loop *loop, bool keeps_newest)
{
	int clock_id = clock_posix_id(&trace->clock);

	if (!in_initial_pid_namespace())
		return fail(
			"--user-stacks does not work inside a pid namespace, as ftrace knows only the host's pids");
	if (clock_id == NO_POSIX_CLOCK)
		return fail(
			"--user-stacks cannot time mappings by the clock %s; use -C mono, mono_raw, boot or tai",
			trace->clock.name);
	*watch = (struct mapping_watch){ trace, clock_id, keeps_newest };
	loop_add(loop, &watch->waiter, -1, serve);
	if (open_rings(watch))
		return -1;
	if (geteuid())
		note("the user stacks of other users' running programs will have no names, as /proc hides their mappings");
	begin_period(watch);
	return 0;
}

/*
 * A stopped flight recorder keeps its events for any length of time. Later
 * changes must not push the mappings of those events out.
 */
void mapping_watch_pause(struct mapping_watch *watch)
{
	if (!is_running(watch))
		return;
	take_records(watch, &watch->rings);
	perf_rings_close(&watch->rings);
	watch->waiter.fd = -1;
}

int mapping_watch_resume(struct mapping_watch *watch)
{
	if (!watch->trace || is_running(watch))
		return 0;
	if (open_rings(watch))
		return -1;
	mappings_print_change(&watch->lines, ALL_PAUSED,
			      kernel_clock_ns(watch->clock_id), 0, 0);
	list_all(watch);
	limit_size(watch);
	return 0;
}

/*
 * Call this when a CPU has come online, because that CPU has no perf event. The
 * new rings open before the old ones close, so the other CPUs miss nothing.
 */
void mapping_watch_renew_cpus(struct mapping_watch *watch)
{
	struct perf_rings old = watch->rings;

	if (!is_running(watch))
		return;
	if (open_rings(watch)) {
		watch->rings = old;
		watch->waiter.fd = old.fd;
		return;
	}
	list_all(watch);
	take_records(watch, &old);
	perf_rings_close(&old);
}

/* Stores the lines in the trace. Returns true if that has changed the trace. */
bool mapping_watch_describe(struct mapping_watch *watch)
{
	struct buf *text;

	if (is_running(watch))
		take_records(watch, &watch->rings);
	if (!watch->has_changed)
		return false;
	text = &watch->trace->texts[TEXT_MAPPINGS];
	buf_resize(text, 0);
	if (watch->dropped_until)
		mappings_print_change(text, ALL_DROPPED, watch->dropped_until,
				      0, 0);
	buf_add(text, watch->older_lines.data, watch->older_lines.size);
	buf_add(text, watch->lines.data, watch->lines.size);
	watch->has_changed = false;
	return true;
}

/* Frees the trace's copy of the lines. No open chunk may refer to it. */
void mapping_watch_free_copy(struct mapping_watch *watch)
{
	if (!watch->trace)
		return;
	buf_free(&watch->trace->texts[TEXT_MAPPINGS]);
	watch->has_changed = true;
}

/*
 * Call this when the events from before the previous call are no longer needed.
 * Listing /proc is slow, so this waits until it saves enough.
 */
void mapping_watch_age(struct mapping_watch *watch)
{
	if (is_running(watch) &&
	    size_of_changes(watch) >
		    max_u64(watch->list_size, SMALLEST_PERIOD_SIZE))
		begin_period(watch);
}

void mapping_watch_free(struct mapping_watch *watch)
{
	if (watch->trace)
		perf_rings_close(&watch->rings);
	buf_free(&watch->lines);
	buf_free(&watch->older_lines);
}
