// SPDX-License-Identifier: GPL-2.0-only
#include <stdint.h>

#include "analysis/info/trace_stats.h"
#include "util/map.h"
#include "util/sort.h"

#define NR_RECENT_TASKS 256

/**
 * struct counter - temporary state of trace_stats_collect()
 * @stats: receives the result
 * @trace: the trace that is being read
 * @by_class: the number of events for each class id
 * @tasks: a &struct event_count for each thread, by its machine and id
 * @recent: a cache of entries in @tasks, indexed by the low bits of the tid
 * @recent_machine: the machine of the entries in @recent
 */
struct counter {
	struct trace_stats *stats;
	const struct trace *trace;
	u64 by_class[RINGTAP_EXTENDED_ID];
	struct map tasks;
	struct event_count *recent[NR_RECENT_TASKS];
	const struct trace *recent_machine;
};

static int by_id(const void *left, const void *right)
{
	const struct event_count *a = left, *b = right;

	return (a->id > b->id) - (a->id < b->id);
}

static int by_events_descending(const void *left, const void *right)
{
	const struct event_count *a = left, *b = right;

	return compare_u64(b->events, a->events) ?: by_id(a, b);
}

static void count_task(struct counter *counter, const struct event *event)
{
	s32 tid = event_tid(event);
	struct event_count **recent =
		&counter->recent[(u32)tid % NR_RECENT_TASKS];
	const uintptr_t key[] = { (uintptr_t)event->machine, tid };

	if (event->machine != counter->recent_machine)
		memset(counter->recent, 0, sizeof(counter->recent));
	counter->recent_machine = event->machine;
	if (!*recent || (*recent)->id != tid)
		*recent = map_find(&counter->tasks, key, sizeof(key));
	if (!*recent) {
		*recent = xzalloc(sizeof(**recent));
		(*recent)->id = tid;
		(*recent)->task_name = event_task_label(event, tid);
		map_add(&counter->tasks, key, sizeof(key), *recent);
	}
	(*recent)->events++;
}

/*
 * Returns the slot for @time. If @time is beyond the last slot, this doubles
 * the slot length, merging neighbouring slots, until @time fits.
 */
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

static void count_loss(struct trace_stats *stats, const struct event *event)
{
	const struct loss_location location = {
		.instance = event->instance,
		.cpu = event->cpu,
		.after = event->previous_time,
		.before = event->ticks == END_OF_TRACE ? 0 : event_time(event),
		.loss = event->loss,
	};

	/* The chart starts at the first event, which follows this loss. */
	if (!stats->all.events)
		stats->first = location.before;
	stats->all.lost += event->loss.count;
	stats->all.gaps += event->loss.gap;
	stats->cpus[event->cpu].lost += event->loss.count;
	stats->cpus[event->cpu].gaps += event->loss.gap;
	stats->slot_has_loss[find_slot(stats, location.before ?:
						      location.after)] = true;
	if (stats->nr_losses++ < STATS_MAX_LOSSES)
		vec_push(&stats->losses, location);
}

static void count_event(struct counter *counter, const struct event *event)
{
	struct trace_stats *stats = counter->stats;
	u64 time = event_time(event);

	if (!stats->all.events++)
		stats->first = time;
	stats->last = max_u64(stats->last, time);
	stats->cpus[event->cpu].events++;
	stats->instances[event->instance]++;
	stats->slots[find_slot(stats, time)]++;
	counter->by_class[event->class->plan->id]++;
	count_task(counter, event);
}

static void sort_counts(struct counter *counter)
{
	struct trace_stats *stats = counter->stats;
	struct event_class **class;
	struct event_count *task;

	vec_for_each(class, &counter->trace->schema.classes) {
		u16 id = (*class)->plan->id;

		if (counter->by_class[id])
			vec_push(&stats->classes,
				 (struct event_count){ id,
						       counter->by_class[id] });
	}
	while ((task = map_remove_oldest(&counter->tasks))) {
		vec_push(&stats->tasks, *task);
		free(task);
	}
	vec_sort(&stats->classes, by_events_descending);
	vec_sort(&stats->tasks, by_events_descending);
}

/*
 * Reads all events of @reader, which has the streams of @input. The caller must
 * call trace_stats_free(), also after a failure, and keep @reader until then.
 */
int trace_stats_collect(struct trace_stats *stats, const struct input *input,
			struct event_reader *reader)
{
	struct counter *counter __autofree = xzalloc(sizeof(*counter));
	const struct trace *trace = &input->trace;
	struct packet_source **stream;
	const struct event *event;

	*stats = (struct trace_stats){
		.cpus = xzalloc(trace->nr_cpus * sizeof(*stats->cpus)),
		.instances =
			xzalloc((trace->instances.count + 1) * sizeof(u64)),
	};
	counter->stats = stats;
	counter->trace = trace;
	vec_for_each(stream, &input->streams) {
		stats->all.bytes += (*stream)->size;
		stats->cpus[(*stream)->cpu].bytes += (*stream)->size;
	}

	while ((event = event_reader_next(reader))) {
		if (event_is_loss(event))
			count_loss(stats, event);
		else
			count_event(counter, event);
	}

	sort_counts(counter);
	return reader->error;
}

void trace_stats_free(struct trace_stats *stats)
{
	free(stats->cpus);
	free(stats->instances);
	free(stats->classes.items);
	free(stats->tasks.items);
	free(stats->losses.items);
}
