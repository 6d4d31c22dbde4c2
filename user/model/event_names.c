// SPDX-License-Identifier: GPL-2.0-only
#include "model/event_names.h"

#define SCHEDULER_EVENTS "sched:"

static void add_pair(struct name_keys *keys, struct event_reader *reader,
		     const char *comm, size_t prefix_length)
{
	char *pid __autofree = xasprintf("%.*spid", (int)prefix_length, comm);
	struct name_fields pair = {
		.comm = event_reader_key(reader, SCHEDULER_EVENTS, comm),
		.pid = event_reader_key(reader, SCHEDULER_EVENTS, pid),
	};
	const struct name_fields *known;

	vec_for_each(known, keys)
		if (known->comm.index == pair.comm.index)
			return;
	vec_push(keys, pair);
}

/*
 * The scheduler's events name a thread in a pair of fields, such as prev_comm
 * and prev_pid. This makes keys for all such pairs. The caller frees
 * @keys->items.
 */
void name_keys_find(struct name_keys *keys, struct event_reader *reader,
		    const struct schema *schema)
{
	const struct field *field;
	struct event_class **class;

	vec_for_each(class, &schema->classes) {
		if (!streq((*class)->system, "sched"))
			continue;
		vec_for_each(field, &(*class)->fields) {
			const char *suffix = strstr(field->name, "comm");

			if (suffix)
				add_pair(keys, reader, field->name,
					 suffix - field->name);
		}
	}
}

void task_names_learn(struct task_names *names, const struct name_keys *keys,
		      const struct event *event)
{
	char name[RINGTAP_COMM_SIZE + 1];
	const struct name_fields *pair;

	vec_for_each(pair, keys)
		if (event_text(event, pair->comm, name, sizeof(name)))
			task_names_set(names,
				       (s32)event_number(event, pair->pid),
				       name);
}
