// SPDX-License-Identifier: GPL-2.0-only
/*
 * An enable_hist trigger with a count serves as the hit counter. It is the only
 * trigger that runs without a record in the ring buffer, and that decrements
 * its count on every hit. Its target event has no histogram, so the trigger has
 * no other effect.
 *
 * The decrement is not atomic. Hits on two CPUs may count as one, so the result
 * can be too low but never too high.
 */
#include <limits.h>

#include "ftrace/hit_counts.h"

#define TRIGGER "enable_hist:initcall:initcall_level:"
#define TARGET_HISTOGRAM "events/initcall/initcall_level/hist"

/*
 * A trigger keeps its tracepoint probe registered when the event's module is
 * unloaded, and the kernel then warns and misbehaves. tracefs does not show
 * which module owns an event, so only these systems are used, which are always
 * built in.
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

/*
 * @event is "system/name". @instance must be new, because the trigger is
 * removed only together with the instance.
 */
int hit_count_start(const struct instance *instance, const char *event)
{
	char *file __autofree = xasprintf("events/%s/trigger", event);
	char *trigger __autofree = xasprintf(TRIGGER "%d", INT_MAX);

	return instance_set(instance, file, trigger);
}

/* Returns false if the event no longer exists. */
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
