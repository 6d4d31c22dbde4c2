// SPDX-License-Identifier: GPL-2.0-only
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

static void warn_of_clash(const struct event *event, u32 owner)
{
	char *first __autofree = name_instance(event->trace, owner);
	char *second __autofree = name_instance(event->trace, event->instance);

	warning("%s and %s both have events such as %s; while they overlap, Perfetto draws those of the first, and only lists the others",
		first, second, event->class->name);
}

/* Returns true if @event may be drawn. It warns once for each instance. */
bool owners_allow(struct owners *owners, const struct event_reader *reader,
		  const struct event *event)
{
	if (!owners->is_refused) {
		owners->is_refused = xzalloc(event->trace->instances.count + 1);
		owners->current = event->instance;
	}
	if (owners->current == event->instance ||
	    !event_reader_has_more(reader, owners->current)) {
		owners->current = event->instance;
		return true;
	}
	if (!owners->is_refused[event->instance])
		warn_of_clash(event, owners->current);
	owners->is_refused[event->instance] = true;
	return false;
}

void owners_free(struct owners *owners)
{
	free(owners->is_refused);
}
