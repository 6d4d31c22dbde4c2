// SPDX-License-Identifier: GPL-2.0-only
#include "format/perfetto/machine.h"
#include "format/perfetto/owners.h"
#include "util/log.h"

static char *name_instance(const struct trace *trace, u32 instance)
{
	struct buf name = {};

	buf_puts(&name, instance ? "instance " : "the top instance");
	if (instance)
		buf_add_name(&name, trace->instances.items[instance - 1].name);
	return name.data;
}

static void refuse(struct owners *owners, const struct event *event, u32 owner)
{
	char *first __autofree = name_instance(event->trace, owner);
	char *second __autofree = name_instance(event->trace, event->instance);

	owners->is_refused[event->instance] = true;
	warning("%s and %s both have events such as %s; Perfetto draws the first one's, and only lists the other's",
		first, second, event->class->name);
}

/* Returns true if @event may be drawn. It warns once for each instance. */
bool owners_allow(struct owners *owners, const struct event_reader *reader,
		  const struct event *event)
{
	size_t nr_instances = event->trace->instances.count + 1, i;
	bool is_refused;
	u32 *owner;

	if (!owners->by_cpu) {
		owners->by_cpu = xzalloc(PERFETTO_MAX_CPUS * sizeof(u32));
		owners->is_refused = xzalloc(nr_instances * sizeof(bool));
		for (i = 0; i < PERFETTO_MAX_CPUS; i++)
			owners->by_cpu[i] = event->instance;
	}
	owner = &owners->by_cpu[event->cpu];
	if (*owner == event->instance)
		return true;
	/* Two chunks overlap a little, but not on the same CPU. */
	is_refused = owners->is_refused[event->instance];
	if (!event_reader_has_more(reader, *owner,
				   is_refused ? ANY_CPU : event->cpu)) {
		*owner = event->instance;
		return true;
	}
	if (!is_refused)
		refuse(owners, event, *owner);
	return false;
}

void owners_free(struct owners *owners)
{
	free(owners->by_cpu);
	free(owners->is_refused);
}
