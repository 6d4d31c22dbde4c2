/* SPDX-License-Identifier: GPL-2.0-only */
#ifndef RINGTAP_SCHEMA_SCHEMA_H
#define RINGTAP_SCHEMA_SCHEMA_H

#include "schema/class.h"
#include "schema/groups.h"
#include "schema/style.h"

/**
 * struct schema - the event classes of a trace
 * @style: set before the first class comes
 * @classes: in the order they came
 * @by_id: the same, by the id that both CTF and trace.dat use
 * @groups: see schema_groups()
 * @tags: TAG_* of all classes; or where that is known, of those that have events
 */
struct schema {
	struct ctf_style style;
	VEC(struct event_class *) classes;
	struct event_class **by_id;
	struct thread_groups *groups;
	u32 tags;
};

struct event_class *schema_add(struct schema *schema,
			       struct event_class *class);
struct thread_groups *schema_groups(struct schema *schema);
void schema_free(struct schema *schema);

static inline const struct event_class *schema_find(const struct schema *schema,
						    u32 id)
{
	return schema->by_id && id < RINGTAP_EXTENDED_ID ? schema->by_id[id] :
							   NULL;
}

#endif /* RINGTAP_SCHEMA_SCHEMA_H */
