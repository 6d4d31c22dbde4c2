// SPDX-License-Identifier: GPL-2.0-only
#include <search.h>

#include "trace/census.h"
#include "util/log.h"

#define NR_RECENT_TASKS 256

/**
 * struct counter - what only the counting needs
 * @census: gets the result
 * @trace: what is counted
 * @by_class: events, by the id of their class
 * @tasks: a tsearch() tree of &struct census_count
 * @recent: some of those, by the low bits of their id
 * @times: of each stream's last event
 */
struct counter {
	struct census *census;
	const struct trace *trace;
	u64 by_class[RINGTAP_EXTENDED_ID];
	void *tasks;
	struct census_count *recent[NR_RECENT_TASKS];
	u64 times[];
};

static int by_id(const void *left, const void *right)
{
	const struct census_count *a = left, *b = right;

	return (a->id > b->id) - (a->id < b->id);
}

static int most_first(const void *left, const void *right)
{
	const struct census_count *a = left, *b = right;

	return (a->events < b->events) - (a->events > b->events) ?: by_id(a, b);
}

static void count_task(struct counter *counter, s32 tid)
{
	struct census_count **recent =
		&counter->recent[(u32)tid % NR_RECENT_TASKS];
	struct census_count key = { tid }, **found;

	if (!*recent || (*recent)->id != tid) {
		found = tfind(&key, &counter->tasks, by_id);
		*recent = found ? *found :
				  memcpy(xzalloc(sizeof(key)), &key,
					 sizeof(key));
		if (!found)
			tsearch(*recent, &counter->tasks, by_id);
	}
	(*recent)->events++;
}

static void collect_task(const void *node, VISIT visit, void *context)
{
	struct census *census = context;

	if (visit == postorder || visit == leaf)
		vec_push(&census->tasks, **(struct census_count *const *)node);
}

/* Slots double in length until the time falls in one. */
static size_t find_slot(struct census *census, u64 time)
{
	u64 since = time > census->first ? time - census->first : 0;
	size_t i;

	for (; since >> census->slot_shift >= CENSUS_SLOTS;
	     census->slot_shift++) {
		for (i = 1; i < CENSUS_SLOTS; i++) {
			census->slots[i / 2] += census->slots[i];
			census->slot_has_loss[i / 2] |=
				census->slot_has_loss[i];
			census->slots[i] = 0;
			census->slot_has_loss[i] = false;
		}
	}
	return since >> census->slot_shift;
}

static void count_loss(struct census *census, const struct cursor *cursor,
		       u64 after, u64 before)
{
	const struct packet_source *source = cursor->source;

	census->all.lost += cursor->loss.count;
	census->all.gaps += cursor->loss.gap;
	census->cpus[source->cpu].lost += cursor->loss.count;
	census->cpus[source->cpu].gaps += cursor->loss.gap;
	census->slot_has_loss[find_slot(census, before ?: after)] = true;
	if (census->nr_losses++ < CENSUS_MAX_LOSSES)
		vec_push(&census->losses,
			 (struct census_loss){ source->instance, source->cpu,
					       after, before, cursor->loss });
}

static void count_event(struct counter *counter, const struct cursor *cursor,
			u64 *stream_time)
{
	const struct packet_source *source = cursor->source;
	struct census *census = counter->census;
	u64 time = trace_shown_time(
		trace_clock_of(counter->trace, source->instance), cursor->time);

	if (!census->all.events++)
		census->first = time;
	census->last = max_u64(census->last, time);
	census->cpus[source->cpu].events++;
	census->instances[source->instance]++;
	census->slots[find_slot(census, time)]++;
	counter->by_class[cursor->class->plan->id]++;
	count_task(counter, (s32)load_u32(cursor->record.data + RECORD_TID));
	if (is_loss(cursor->loss))
		count_loss(census, cursor, *stream_time, time);
	*stream_time = time;
}

static void rank(struct counter *counter)
{
	struct census *census = counter->census;
	struct event_class **class;

	vec_for_each(class, &counter->trace->schema.classes) {
		u16 id = (*class)->plan->id;

		if (counter->by_class[id])
			vec_push(&census->classes,
				 (struct census_count){
					 id, counter->by_class[id] });
	}
	twalk_r(counter->tasks, collect_task, census);
	if (!census->all.events)
		return;
	qsort(census->classes.items, census->classes.count,
	      sizeof(struct census_count), most_first);
	qsort(census->tasks.items, census->tasks.count,
	      sizeof(struct census_count), most_first);
}

/* Reads all of @input. census_free() has to follow, after a failure too. */
int census_take(struct census *census, struct input *input)
{
	const struct trace *trace = &input->trace;
	struct counter *counter __autofree =
		xzalloc(sizeof(*counter) + input->streams.count * sizeof(u64));
	struct merge merge = { .schema = &trace->schema };
	struct packet_source **stream;
	const struct cursor *cursor;
	int err;

	*census = (struct census){
		.cpus = xzalloc(trace->nr_cpus * sizeof(*census->cpus)),
		.instances =
			xzalloc((trace->instances.count + 1) * sizeof(u64)),
	};
	counter->census = census;
	counter->trace = trace;
	vec_for_each(stream, &input->streams) {
		merge_add(&merge, *stream);
		census->all.bytes += (*stream)->size;
		census->cpus[(*stream)->cpu].bytes += (*stream)->size;
	}

	for (err = merge_fill(&merge); !err && (cursor = merge_peek(&merge));
	     err = merge_advance(&merge))
		count_event(counter, cursor,
			    &counter->times[cursor - merge.cursors.items]);
	vec_for_each(cursor, &merge.cursors)
		if (is_loss(cursor->loss))
			count_loss(census, cursor,
				   counter->times[cursor - merge.cursors.items],
				   0);
	progress_end();

	rank(counter);
	tdestroy(counter->tasks, free);
	merge_free(&merge);
	return err;
}

void census_free(struct census *census)
{
	free(census->cpus);
	free(census->instances);
	free(census->classes.items);
	free(census->tasks.items);
	free(census->losses.items);
}
