// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/inotify.h>
#include <tracefs.h>

#include "ftrace/instance.h"
#include "ftrace/mount.h"
#include "ftrace/top.h"
#include "ftrace/tracefs.h"
#include "util/grace_period.h"
#include "util/io.h"

#define COPY_MARKER_FILE "options/copy_trace_marker"
/*
 * How long top_is_on() waits for a temporary 0 to end. Clearing a buffer takes
 * two grace periods, and changing the clock or the tracer takes up to four.
 */
#define SETTLE_ROUNDS 5
#define SETTLE_US 10000

/*
 * Returns whether the top instance holds events other than markers. Markers do
 * not count, because they collect there even if nobody is tracing.
 */
static bool holds_other_events(void)
{
	struct buf text __autobuf = {};
	struct strings lines = {};
	bool found = false;
	char **line;

	tracefs_read("trace", &text);
	strings_split(&lines, buf_text(&text), "\n");
	vec_for_each(line, &lines)
		found |= **line != '#' && strstr(*line, " [") &&
			 strstr(*line, ": ") &&
			 !strstr(*line, ": tracing_mark_write: ");
	strings_free(&lines);
	return found;
}

/*
 * Returns a phrase that says what writes events to the top instance, or NULL.
 */
const char *top_why_active(void)
{
	const struct instance *top = top_instance();

	if (!instance_setting_is(top, "current_tracer", "nop"))
		return "it has a tracer set";
	return instance_setting_is(top, "set_event", "") ?
		       NULL :
		       "it has events enabled";
}

/*
 * Returns a phrase that says how the top instance is in use, or NULL if it is
 * free.
 */
const char *top_why_in_use(void)
{
	return top_why_active() ?:
		       holds_other_events() ?
		       "it holds events that nobody has read" :
		       NULL;
}

/*
 * Newer kernels allow only one open of trace_pipe at a time. On older kernels,
 * this always returns false.
 */
bool top_is_being_read(void)
{
	int fd __autoclose = instance_open_file(top_instance(), "trace_pipe",
						O_RDONLY | O_NONBLOCK);

	return fd == -EBUSY;
}

/*
 * Before Linux 6.8, tracing_on also reads 0 while ftrace blocks writers to
 * clear or resize the buffer. On those kernels, which lack PAGE_SIZE_FILE, wait
 * to see whether the 0 lasts.
 */
bool top_is_on(void)
{
	const struct instance *top = top_instance();
	int rounds = instance_has(top, PAGE_SIZE_FILE) ? 0 : SETTLE_ROUNDS;

	while (!instance_is_on(top)) {
		if (!rounds--)
			return false;
		wait_for_grace_period();
		usleep(SETTLE_US);
	}
	return true;
}

/* This change is meant to last, so the journal does not record it. */
int top_turn_on(void)
{
	return instance_switch(top_instance(), true);
}

/*
 * Returns a file descriptor. While it is open, top_was_turned_off() in any ringtap
 * ignores a 0 in the top instance's tracing_on.
 */
int top_claim_switch(void)
{
	int fd = instance_open_file(top_instance(), "tracing_on", O_RDONLY);

	fcntl(fd, F_OFD_SETLK, &(struct flock){ .l_type = F_RDLCK });
	return fd;
}

static bool is_claimed(void)
{
	struct flock claim = { .l_type = F_WRLCK };
	int fd __autoclose = instance_open_file(top_instance(), "tracing_on",
						O_RDONLY);

	return !fcntl(fd, F_OFD_GETLK, &claim) && claim.l_type != F_UNLCK;
}

/*
 * Updates @was_on, and returns whether someone other than ringtap has turned
 * the top instance off.
 */
bool top_was_turned_off(bool *was_on)
{
	bool before = *was_on;

	/*
	 * A claim starts before tracing_on becomes 0, and ends after it is 1
	 * again. So read tracing_on both before and after testing the claim.
	 */
	*was_on = instance_is_on(top_instance());
	if (!*was_on)
		*was_on = (before && is_claimed()) || top_is_on();
	return before && !*was_on;
}

/*
 * Returns a file descriptor that polls readable after a write to tracing_on, or
 * -1. top_take_writes() resets it.
 */
int top_watch_writes(void)
{
	char *path __autofree = tracefs_path("tracing_on");
	int fd = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);

	if (fd >= 0 && inotify_add_watch(fd, path, IN_MODIFY) < 0)
		close_fd(&fd);
	return fd;
}

void top_take_writes(int fd)
{
	char events[sizeof(struct inotify_event) + NAME_MAX + 1];

	while (read(fd, events, sizeof(events)) > 0)
		continue;
}

static int count_marker_copy(const char *name, void *count)
{
	char *file __autofree = xasprintf("instances/%s/" COPY_MARKER_FILE,
					  name);

	*(unsigned int *)count += instance_setting_is(top_instance(), file,
						      "1");
	return 0;
}

/*
 * Returns how many instances receive a marker that is written to the top
 * instance. Returns 0 before Linux 6.16, which lacks the option.
 */
unsigned int top_count_marker_copies(void)
{
	unsigned int count = instance_setting_is(top_instance(),
						 COPY_MARKER_FILE, "1");

	tracefs_instances_walk(count_marker_copy, &count);
	return count;
}

/*
 * Returns how many markers and trace_printk() lines the top instance has
 * received. Returns 0 if it records other events too, which makes the number
 * unknown.
 */
u64 top_count_markers(void)
{
	return top_why_active() ? 0 :
				  instance_count_all_written(top_instance());
}
