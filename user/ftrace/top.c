// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/inotify.h>
#include <tracefs.h>

#include "ftrace/instance.h"
#include "ftrace/top.h"
#include "ftrace/tracefs.h"
#include "util/grace_period.h"
#include "util/io.h"

#define COPY_MARKER_FILE "options/copy_trace_marker"
/* Clearing a buffer takes two grace periods, and a new clock or tracer up to four. */
#define SETTLE_ROUNDS 5
#define SETTLE_US 10000

/* Markers pile up there whether or not anyone wants them. */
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

/* Says what is writing to it; NULL if nothing is. */
const char *top_why_active(void)
{
	const struct instance *top = top_instance();

	if (!instance_setting_is(top, "current_tracer", "nop"))
		return "it has a tracer set";
	return instance_setting_is(top, "set_event", "") ?
		       NULL :
		       "it has events enabled";
}

/* Says how somebody is using it; NULL if nobody is. */
const char *top_user(void)
{
	return top_why_active() ?:
		       holds_other_events() ?
		       "it holds events that nobody has read" :
		       NULL;
}

/* Newer kernels let only one program open a pipe. Older ones do not tell. */
bool top_is_being_read(void)
{
	int fd __autoclose = instance_open_file(top_instance(), "trace_pipe",
						O_RDONLY | O_NONBLOCK);

	return fd == -EBUSY;
}

/*
 * Before Linux 6.8, which also brought PAGE_SIZE_FILE, the file reads 0 while ftrace
 * holds writers off to clear or resize the buffer. Only time tells the two apart.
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

/* While the file that this returns is open, a 0 there is ringtap's own doing. */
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

/* Brings @was_on up to date, and returns whether someone else has turned it off. */
bool top_went_off(bool *was_on)
{
	bool before = *was_on;

	/* A claim begins before the 0 and ends after it, so look on both sides. */
	*was_on = instance_is_on(top_instance());
	if (!*was_on)
		*was_on = (before && is_claimed()) || top_is_on();
	return before && !*was_on;
}

/* Returns a file that is readable once tracing_on has been written to, or -1. */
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

/* How many instances get a marker that is written to it; 0 before Linux 6.16. */
unsigned int top_count_marker_copies(void)
{
	unsigned int count = instance_setting_is(top_instance(),
						 COPY_MARKER_FILE, "1");

	tracefs_instances_walk(count_marker_copy, &count);
	return count;
}

/* How many it has had; 0 if other events make that impossible to tell. */
u64 top_count_markers(void)
{
	return top_why_active() ? 0 :
				  instance_count_all_written(top_instance());
}
