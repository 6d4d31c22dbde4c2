// SPDX-License-Identifier: GPL-2.0-only
#include <fcntl.h>

#include "ftrace/ring_settings.h"
#include "util/io.h"
#include "util/log.h"

void ring_settings_open(struct ring_settings *settings,
			const struct instance *instance,
			const struct trace *trace)
{
	*settings = (struct ring_settings){
		.instance = instance,
		.trace = trace,
		.clock_fd = instance_open_file(instance, CLOCK_FILE, O_RDONLY),
	};
}

static bool has_changed(const struct ring_settings *settings, const char *file,
			const char *wanted)
{
	struct buf value __autobuf = {};

	return !instance_get(settings->instance, file, &value) &&
	       !streq(value.data, wanted);
}

static bool restore_file(const struct ring_settings *settings, const char *file,
			 const char *value)
{
	char *path __autofree = instance_path(settings->instance, file);
	int err = setting_write(path, value, WRITE_REPLACE);

	if (err)
		warning("cannot restore %s to %s: %s", path, value,
			strerror(-err));
	return !err;
}

/*
 * Restores the page size and the clock, and returns whether it restored either.
 * The clock is always written, because that also clears the ring of the events
 * that were recorded with the wrong setting.
 */
bool ring_settings_restore(const struct ring_settings *settings)
{
	const char *clock = settings->trace->clock.name;
	char *kib __autofree = xasprintf("%llu",
					 settings->trace->page_size / KIB);

	if (has_changed(settings, PAGE_SIZE_FILE, kib))
		return restore_file(settings, PAGE_SIZE_FILE, kib) &&
		       restore_file(settings, CLOCK_FILE, clock);
	return has_changed(settings, CLOCK_FILE, clock) &&
	       restore_file(settings, CLOCK_FILE, clock);
}

/*
 * A hist trigger can change the clock without a write to CLOCK_FILE, so inotify
 * does not report it. The file shows the current clock in brackets.
 */
bool ring_settings_clock_changed(const struct ring_settings *settings)
{
	const char *clock = settings->trace->clock.name, *chosen;
	char text[256] = {};

	if (pread(settings->clock_fd, text, sizeof(text) - 1, 0) <= 0)
		return false;
	chosen = strchr(text, '[');
	return chosen && (!starts_with(chosen + 1, clock) ||
			  chosen[1 + strlen(clock)] != ']');
}

void ring_settings_close(struct ring_settings *settings)
{
	close_fd(&settings->clock_fd);
}
