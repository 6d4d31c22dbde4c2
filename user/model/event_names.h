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

/**
 * struct name_finder - finds the last name of each thread
 * @trace: the trace, which the caller owns
 * @reader: reads the events of one packet at a time
 * @pairs: the fields that name a thread
 * @named_at: for each thread id, the time of its newest name so far
 */
struct name_finder {
	const struct trace *trace;
	struct event_reader reader;
	VEC(struct name_fields) pairs;
	u64 *named_at;
};

void name_finder_init(struct name_finder *finder, const struct trace *trace);
void name_finder_read(struct name_finder *finder, const struct packet *packet,
		      struct task_names *names);
void name_finder_free(struct name_finder *finder);

#endif /* RINGTAP_MODEL_EVENT_NAMES_H */
