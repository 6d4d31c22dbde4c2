// SPDX-License-Identifier: GPL-2.0-only
#include "model/event_names.h"
#include "schema/groups.h"

#define SCHEDULER_EVENTS "sched:"

static void add_pair(struct name_finder *finder, const char *comm,
		     size_t prefix_length)
{
	char *pid __autofree = xasprintf("%.*spid", (int)prefix_length, comm);
	struct event_reader *reader = &finder->reader;
	struct name_fields pair = {
		.comm = event_reader_key(reader, SCHEDULER_EVENTS, comm),
		.pid = event_reader_key(reader, SCHEDULER_EVENTS, pid),
	};
	const struct name_fields *known;

	vec_for_each(known, &finder->pairs)
		if (known->comm.index == pair.comm.index)
			return;
	vec_push(&finder->pairs, pair);
}

/*
 * The scheduler's events name a thread in a pair of fields, such as prev_comm
 * and prev_pid. This makes keys for all such pairs.
 */
void name_finder_init(struct name_finder *finder, const struct trace *trace)
{
	const struct field *field;
	struct event_class **class;

	*finder = (struct name_finder){ .trace = trace };
	vec_for_each(class, &trace->schema.classes) {
		if (!streq((*class)->system, "sched"))
			continue;
		vec_for_each(field, &(*class)->fields) {
			const char *suffix = strstr(field->name, "comm");

			if (suffix)
				add_pair(finder, field->name,
					 suffix - field->name);
		}
	}
	if (finder->pairs.count)
		finder->named_at = xzalloc(TID_LIMIT * sizeof(u64));
}

static void read_pair(struct name_finder *finder, const struct event *event,
		      const struct name_fields *pair, struct task_names *names)
{
	char name[RINGTAP_COMM_SIZE + 1];
	u32 tid;

	if (!event_text(event, pair->comm, name, sizeof(name)))
		return;
	tid = event_number(event, pair->pid);
	if (tid < TID_LIMIT) {
		if (event->ticks < finder->named_at[tid])
			return;
		finder->named_at[tid] = event->ticks;
	}
	task_names_set(names, (s32)tid, name);
}

/*
 * Adds the names in @packet to @names. Packets may come in any order, such as
 * one CPU after another, because a name never replaces a newer one.
 */
void name_finder_read(struct name_finder *finder, const struct packet *packet,
		      struct task_names *names)
{
	const struct name_fields *pair;
	const struct event *event;

	event_reader_set_packet(&finder->reader, finder->trace, 0, packet);
	while ((event = event_reader_next(&finder->reader)))
		vec_for_each(pair, &finder->pairs)
			read_pair(finder, event, pair, names);
}

void name_finder_free(struct name_finder *finder)
{
	event_reader_free(&finder->reader);
	free(finder->pairs.items);
	free(finder->named_at);
}
