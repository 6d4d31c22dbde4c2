// SPDX-License-Identifier: GPL-2.0-only
/*
 * Of ftrace's triggers, only enable_hist needs no record and counts its runs down
 * whatever it finds. Its target here has no histogram, so it does nothing else.
 * Two CPUs may count as one, so the count can be too low, and never too high.
 */
#include <limits.h>

#include "ftrace/hit_counts.h"

#define TRIGGER "enable_hist:initcall:initcall_level:"
#define TARGET_HISTOGRAM "events/initcall/initcall_level/hist"

/*
 * A trigger keeps its probe on a module that is removed, and the kernel then warns
 * and goes wrong. tracefs does not say whose an event is, but these are no module's.
 */
static const char *const built_in_systems[] = {
	"cgroup", "module", "oom", "power", "sched", "task", "writeback",
};

bool hit_count_is_possible(const struct instance *instance, const char *system)
{
	size_t i;

	for (i = 0; i < ARRAY_SIZE(built_in_systems); i++)
		if (streq(system, built_in_systems[i]))
			return instance_has(instance, TARGET_HISTOGRAM);
	return false;
}

/* @event is "system/name". The trigger goes with the instance, which must be new. */
int hit_count_start(const struct instance *instance, const char *event)
{
	char *file __autofree = xasprintf("events/%s/trigger", event);
	char *trigger __autofree = xasprintf(TRIGGER "%d", INT_MAX);

	return instance_set(instance, file, trigger);
}

/* Returns false if the event has gone. */
bool hit_count_read(const struct instance *instance, const char *event,
		    u64 *hits)
{
	static const char label[] = TRIGGER "count=";
	char *file __autofree = xasprintf("events/%s/trigger", event);
	struct buf text __autobuf = {};

	if (instance_read(instance, file, &text) ||
	    !starts_with(buf_text(&text), label))
		return false;
	*hits = INT_MAX - strtoull(text.data + strlen(label), NULL, 10);
	return true;
}
