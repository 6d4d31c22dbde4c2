/* SPDX-License-Identifier: GPL-2.0-only */
/* Collects the names of threads from the scheduler's events. */
#ifndef RINGTAP_MODEL_EVENT_NAMES_H
#define RINGTAP_MODEL_EVENT_NAMES_H

#include "model/event_reader.h"
#include "model/task_names.h"

/* Two fields of an event that give one thread's name and its id. */
struct name_fields {
	struct field_key comm;
	struct field_key pid;
};

struct name_keys {
	struct name_fields *items;
	size_t count;
};

void name_keys_find(struct name_keys *keys, struct event_reader *reader,
		    const struct schema *schema);
void task_names_learn(struct task_names *names, const struct name_keys *keys,
		      const struct event *event);

#endif /* RINGTAP_MODEL_EVENT_NAMES_H */
