// SPDX-License-Identifier: GPL-2.0-only
#include <limits.h>
#include <sys/inotify.h>

#include "ftrace/instance.h"
#include "ftrace/top.h"
#include "ftrace/tracefs.h"
#include "util/io.h"

static bool has_value(const char *file, const char *expected)
{
	char *path __autofree = tracefs_path("%s", file);
	struct buf value __autobuf = {};

	return !setting_read(path, &value) && streq(value.data, expected);
}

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

static const char *top_source(void)
{
	if (!has_value("current_tracer", "nop"))
		return "it has a tracer set";
	return has_value("set_event", "") ? NULL : "it has events enabled";
}

/* Says how somebody is using it; NULL if nobody is. */
const char *top_user(void)
{
	return top_source() ?:
		       holds_other_events() ?
		       "it holds events that nobody has read" :
		       NULL;
}

bool top_is_on(void)
{
	return has_value("tracing_on", "1");
}

int top_turn_on(void)
{
	char *path __autofree = tracefs_path("%s", "");

	return instance_switch(&(struct instance){ .path = path }, true);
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

/* How many it has had; 0 if other events make that impossible to tell. */
u64 top_count_markers(void)
{
	char *path __autofree = tracefs_path("%s", "");
	const struct instance top = { .path = path };

	return top_source() ? 0 : instance_count_all_written(&top);
}
