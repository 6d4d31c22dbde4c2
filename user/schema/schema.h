/* SPDX-License-Identifier: GPL-2.0-only */
/* The set of event classes in a trace, and their ids. */
#ifndef RINGTAP_SCHEMA_SCHEMA_H
#define RINGTAP_SCHEMA_SCHEMA_H

#include "schema/class.h"
#include "schema/groups.h"
#include "schema/style.h"

/**
 * struct schema - the event classes of a trace
 * @style: must be set before the first class is added
 * @classes: the classes, in the order in which they were added
 * @by_id: the same classes, indexed by the id that both CTF and trace.dat use
 * @groups: see schema_groups()
 * @tags: The TAG_* bits of all classes. A caller that knows which classes have
 *        events may reduce it to the bits of those classes.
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
