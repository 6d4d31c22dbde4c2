// SPDX-License-Identifier: GPL-2.0-only
/* Reads ftrace's clocks, and finds their frequency and epoch. */
#include <fcntl.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "ftrace/clock.h"
#include "ftrace/tracefs.h"
#include "util/io.h"
#include "util/log.h"
#include "util/units.h"

#define CALIBRATION_US 100000
#define SMALLEST_STEP_NS (100 * NS_PER_MS)

static const struct known_clock {
	const char *name;
	int posix_id;
} nanosecond_clocks[] = {
	{ "mono", CLOCK_MONOTONIC }, { "mono_raw", CLOCK_MONOTONIC_RAW },
	{ "boot", CLOCK_BOOTTIME },  { "tai", CLOCK_TAI },
	{ "local", NO_POSIX_CLOCK }, { "global", NO_POSIX_CLOCK },
	{ "perf", NO_POSIX_CLOCK },
};

static const struct known_clock *find_nanosecond_clock(const char *name)
{
	size_t i;

	for (i = 0; i < ARRAY_SIZE(nanosecond_clocks); i++)
		if (streq(nanosecond_clocks[i].name, name))
			return &nanosecond_clocks[i];
	return NULL;
}

/*
 * Returns the offset that this process's time namespace adds to a clock. The
 * offsets cannot change, so the file is read only once.
 */
static u64 namespace_offset(const char *label)
{
	static struct buf offsets;
	static bool is_read;
	const char *line;
	char *end;
	u64 seconds;

	if (!is_read)
		read_file_at(AT_FDCWD, "/proc/self/timens_offsets", &offsets);
	is_read = true;
	line = strstr(buf_text(&offsets), label);
	if (!line)
		return 0;
	seconds = strtoll(line + strlen(label), &end, 10);
	return seconds * NS_PER_S + strtoull(end, NULL, 10);
}

/*
 * Like clock_ns(), but without the time namespace's offset, so that the result
 * is comparable with the kernel's timestamps.
 */
u64 kernel_clock_ns(int posix_id)
{
	u64 offset = 0;

	if (posix_id == CLOCK_MONOTONIC || posix_id == CLOCK_MONOTONIC_RAW)
		offset = namespace_offset("monotonic");
	else if (posix_id == CLOCK_BOOTTIME)
		offset = namespace_offset("boottime");
	return clock_ns(posix_id) - offset;
}

/*
 * ftrace prints a timestamp as seconds with six decimals, or as a plain number
 * if the clock does not count nanoseconds. Returns nanoseconds, or that plain
 * number.
 */
u64 clock_parse_timestamp(const char *text)
{
	char *end;
	u64 number = strtoull(text, &end, 10);

	if (*end != '.')
		return number;
	return number * NS_PER_S + strtoull(end + 1, NULL, 10) * NS_PER_US;
}

/*
 * Reads an instance's clock, whichever it is, from tracefs. Returns 0 on
 * failure.
 */
u64 clock_read_from_stats(const struct instance *instance)
{
	static const char label[] = "now ts:";
	struct buf stats __autobuf = {};
	const char *line;

	instance_read_stats(instance, 0, &stats);
	line = strstr(buf_text(&stats), label);
	return line ? clock_parse_timestamp(line + strlen(label)) : 0;
}

/* Returns the id of the POSIX clock that equals @clock, or NO_POSIX_CLOCK. */
int clock_posix_id(const struct trace_clock *clock)
{
	const struct known_clock *known = find_nanosecond_clock(clock->name);

	return known ? known->posix_id : NO_POSIX_CLOCK;
}

/* Reads @clock, which @instance uses, in the fastest way that it allows. */
u64 clock_now(const struct instance *instance, const struct trace_clock *clock)
{
	int posix_id = clock_posix_id(clock);

	if (posix_id != NO_POSIX_CLOCK)
		return kernel_clock_ns(posix_id);
#if defined(__x86_64__) || defined(__i386__)
	if (streq(clock->name, "x86-tsc"))
		return __builtin_ia32_rdtsc();
#endif

	return clock_read_from_stats(instance);
}

/*
 * Reads ftrace's clock and the POSIX clock @other_id at nearly the same moment.
 * Returns the first and stores the second in @other. Of several attempts, the
 * fastest is used.
 */
static u64 sample(const struct instance *instance,
		  const struct trace_clock *clock, int other_id, u64 *other)
{
	u64 ticks = 0, best = ~0ull;
	int i;

	for (i = 0; i < 8; i++) {
		u64 before = clock_ns(other_id),
		    now = clock_now(instance, clock);
		u64 spread = clock_ns(other_id) - before;

		if (spread <= best) {
			best = spread;
			ticks = now;
			*other = before + spread / 2;
		}
	}
	return ticks;
}

static u64 find_frequency(const struct instance *instance,
			  const struct trace_clock *clock)
{
	u64 ticks, start = 0, end = 0;

	if (find_nanosecond_clock(clock->name))
		return NS_PER_S;
	if (streq(clock->name, "uptime"))
		return sysconf(_SC_CLK_TCK);
	if (streq(clock->name, "counter"))
		return 0;

	/*
	 * The clock is a cycle counter. Measure its rate, which the kernel does
	 * not export.
	 */
	ticks = sample(instance, clock, CLOCK_MONOTONIC_RAW, &start);
	usleep(CALIBRATION_US);
	ticks = sample(instance, clock, CLOCK_MONOTONIC_RAW, &end) - ticks;
	return (u64)((double)ticks * NS_PER_S / (double)(end - start));
}

/*
 * Checks that the kernel has a clock called @name, and stores the name in
 * @clock.
 */
int clock_choose(const char *name, struct trace_clock *clock)
{
	struct buf list __autobuf = {};
	struct strings offered = {};
	int err = tracefs_read_words("trace_clock", &offered);
	char **other;

	vec_for_each(other, &offered)
		buf_printf(&list, " %s", *other);
	if (!err && !strings_have(&offered, name))
		err = fail("this kernel has no clock '%s'; it has%s", name,
			   buf_text(&list));
	strings_free(&offered);
	snprintf(clock->name, sizeof(clock->name), "%s", name);
	return err;
}

static u64 find_epoch(const struct instance *instance,
		      const struct trace_clock *clock)
{
	u64 wall = 0,
	    since_zero = trace_clock_to_ns(
		    clock, sample(instance, clock, CLOCK_REALTIME, &wall));

	/* Trace readers reject a negative offset, and TAI would have one. */
	return clock->frequency && wall > since_zero &&
			       !streq(clock->name, "tai") ?
		       wall - since_zero :
		       0;
}

/*
 * Finds the frequency and the epoch of @clock. @instance must be using that
 * clock.
 */
void clock_describe(const struct instance *instance, struct trace_clock *clock)
{
	clock->frequency = find_frequency(instance, clock);
	clock->epoch_ns = find_epoch(instance, clock);
}

/*
 * Updates the epoch if the wall clock has been stepped. Small differences are
 * ignored, because jitter in the epoch would reorder events when chunks are
 * merged.
 */
void clock_follow_wall(const struct instance *instance,
		       struct trace_clock *clock)
{
	u64 epoch = find_epoch(instance, clock);

	if (max_u64(epoch, clock->epoch_ns) - min_u64(epoch, clock->epoch_ns) >
	    SMALLEST_STEP_NS)
		clock->epoch_ns = epoch;
}
