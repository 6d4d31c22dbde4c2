// SPDX-License-Identifier: GPL-2.0-only
#include <search.h>

#include "analysis/info/trace_stats.h"
#include "util/log.h"

#define NR_RECENT_TASKS 256

/**
 * struct counter - what only the counting needs
 * @stats: gets the result
 * @trace: what is counted
 * @by_class: events, by the id of their class
 * @tasks: a tsearch() tree of &struct event_count
 * @recent: some of those, by the low bits of their id
 * @times: of each stream's last event
 */
struct counter {
	struct trace_stats *stats;
	const struct trace *trace;
	u64 by_class[RINGTAP_EXTENDED_ID];
	void *tasks;
	struct event_count *recent[NR_RECENT_TASKS];
	u64 times[];
};

static int by_id(const void *left, const void *right)
{
	const struct event_count *a = left, *b = right;

	return (a->id > b->id) - (a->id < b->id);
}

static int most_first(const void *left, const void *right)
{
	const struct event_count *a = left, *b = right;

	return (a->events < b->events) - (a->events > b->events) ?: by_id(a, b);
}

static void count_task(struct counter *counter, s32 tid)
{
	struct event_count **recent =
		&counter->recent[(u32)tid % NR_RECENT_TASKS];
	struct event_count key = { tid }, **found;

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
	struct trace_stats *stats = context;

	if (visit == postorder || visit == leaf)
		vec_push(&stats->tasks, **(struct event_count *const *)node);
}

/* Slots double in length until the time falls in one. */
static size_t find_slot(struct trace_stats *stats, u64 time)
{
	u64 since = time > stats->first ? time - stats->first : 0;
	size_t i;

	for (; since >> stats->slot_shift >= STATS_SLOTS; stats->slot_shift++) {
		for (i = 1; i < STATS_SLOTS; i++) {
			stats->slots[i / 2] += stats->slots[i];
			stats->slot_has_loss[i / 2] |= stats->slot_has_loss[i];
			stats->slots[i] = 0;
			stats->slot_has_loss[i] = false;
		}
	}
	return since >> stats->slot_shift;
}

static void count_loss(struct trace_stats *stats, const struct cursor *cursor,
		       u64 after, u64 before)
{
	const struct packet_source *source = cursor->source;

	stats->all.lost += cursor->loss.count;
	stats->all.gaps += cursor->loss.gap;
	stats->cpus[source->cpu].lost += cursor->loss.count;
	stats->cpus[source->cpu].gaps += cursor->loss.gap;
	stats->slot_has_loss[find_slot(stats, before ?: after)] = true;
	if (stats->nr_losses++ < STATS_MAX_LOSSES)
		vec_push(&stats->losses,
			 (struct loss_location){ source->instance, source->cpu,
						 after, before, cursor->loss });
}

static void count_event(struct counter *counter, const struct cursor *cursor,
			u64 *stream_time)
{
	const struct packet_source *source = cursor->source;
	struct trace_stats *stats = counter->stats;
	u64 time = trace_shown_time(
		trace_clock_of(counter->trace, source->instance), cursor->time);

	if (!stats->all.events++)
		stats->first = time;
	stats->last = max_u64(stats->last, time);
	stats->cpus[source->cpu].events++;
	stats->instances[source->instance]++;
	stats->slots[find_slot(stats, time)]++;
	counter->by_class[cursor->class->plan->id]++;
	count_task(counter, (s32)load_u32(cursor->record.data + RECORD_TID));
	if (is_loss(cursor->loss))
		count_loss(stats, cursor, *stream_time, time);
	*stream_time = time;
}

static void rank(struct counter *counter)
{
	struct trace_stats *stats = counter->stats;
	struct event_class **class;

	vec_for_each(class, &counter->trace->schema.classes) {
		u16 id = (*class)->plan->id;

		if (counter->by_class[id])
			vec_push(&stats->classes,
				 (struct event_count){ id,
						       counter->by_class[id] });
	}
	twalk_r(counter->tasks, collect_task, stats);
	if (!stats->all.events)
		return;
	qsort(stats->classes.items, stats->classes.count,
	      sizeof(struct event_count), most_first);
	qsort(stats->tasks.items, stats->tasks.count,
	      sizeof(struct event_count), most_first);
}

/* Reads all of @input. trace_stats_free() has to follow, after a failure too. */
int trace_stats_collect(struct trace_stats *stats, struct input *input)
{
	const struct trace *trace = &input->trace;
	struct counter *counter __autofree =
		xzalloc(sizeof(*counter) + input->streams.count * sizeof(u64));
	struct merge merge = { .schema = &trace->schema };
	struct packet_source **stream;
	const struct cursor *cursor;
	int err;

	*stats = (struct trace_stats){
		.cpus = xzalloc(trace->nr_cpus * sizeof(*stats->cpus)),
		.instances =
			xzalloc((trace->instances.count + 1) * sizeof(u64)),
	};
	counter->stats = stats;
	counter->trace = trace;
	vec_for_each(stream, &input->streams) {
		merge_add(&merge, *stream);
		stats->all.bytes += (*stream)->size;
		stats->cpus[(*stream)->cpu].bytes += (*stream)->size;
	}

	for (err = merge_fill(&merge); !err && (cursor = merge_peek(&merge));
	     err = merge_advance(&merge))
		count_event(counter, cursor,
			    &counter->times[cursor - merge.cursors.items]);
	vec_for_each(cursor, &merge.cursors)
		if (is_loss(cursor->loss))
			count_loss(stats, cursor,
				   counter->times[cursor - merge.cursors.items],
				   0);
	progress_end();

	rank(counter);
	tdestroy(counter->tasks, free);
	merge_free(&merge);
	return err;
}

void trace_stats_free(struct trace_stats *stats)
{
	free(stats->cpus);
	free(stats->instances);
	free(stats->classes.items);
	free(stats->tasks.items);
	free(stats->losses.items);
}
