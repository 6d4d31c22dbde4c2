// SPDX-License-Identifier: GPL-2.0-only
#include "analysis/common/activities.h"

const char *const activity_kind_names[] = {
	[ACTIVITY_TASK] = "task",	[ACTIVITY_IRQ] = "irq",
	[ACTIVITY_SOFTIRQ] = "softirq", [ACTIVITY_IDLE] = "idle",
	[ACTIVITY_UNKNOWN] = "unknown",
};

/* The result is valid until activities_free(). */
const struct activity *activities_get(struct activities *activities,
				      enum activity_kind kind, s32 irq,
				      const char *name)
{
	struct activity wanted = { activities->count, kind, irq }, *found;
	size_t length = strnlen(name, sizeof(wanted.name) - 1);
	/* The key is all members after the index. */
	size_t key_size = wanted.name + length - (char *)&wanted.kind;

	memcpy(wanted.name, name, length);
	found = map_find(&activities->by_name, &wanted.kind, key_size);
	if (found)
		return found;
	found = xzalloc(sizeof(*found));
	*found = wanted;
	map_add(&activities->by_name, &wanted.kind, key_size, found);
	activities->count++;
	return found;
}

void activities_free(struct activities *activities)
{
	map_clear(&activities->by_name, free);
}
