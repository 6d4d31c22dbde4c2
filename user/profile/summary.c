// SPDX-License-Identifier: GPL-2.0-only
#include "profile/summary.h"
#include "util/log.h"

/* @name is NULL for the top instance. */
struct instance_summary {
	void *summary;
	const char *name;
	bool has_events;
};

/* The index is &event.instance. */
struct instance_summaries {
	struct instance_summary *items;
	size_t count;
};

/* Returns the keys for the fields PREFIXpid and PREFIXcomm of the scheduler's events. */
struct task_keys sched_task_keys(struct event_reader *reader,
				 const char *prefix)
{
	char *tid __autofree = xasprintf("%spid", prefix);
	char *comm __autofree = xasprintf("%scomm", prefix);

	return (struct task_keys){ event_reader_key(reader, "sched:", tid),
				   event_reader_key(reader, "sched:", comm) };
}

int summary_check_trace(const struct trace *trace)
{
	if (trace->texts[TEXT_LATENCY].size)
		return fail(
			"the trace holds the text report of a latency tracer, and no events to count; `ringtap report` prints it");
	return 0;
}

static struct instance_summary *find_instance(struct instance_summaries *all,
					      const struct event *event)
{
	while (all->count <= event->instance) {
		const char *name = all->count ? event->trace->instances
							.items[all->count - 1]
							.name :
						NULL;

		vec_push(all, (struct instance_summary){ .name = name });
	}
	return &all->items[event->instance];
}

/* One instance alone needs no heading. */
static void print_all(const struct summary_kind *kind,
		      const struct instance_summaries *all, struct buf *out)
{
	const struct instance_summary *instance;
	size_t count = 0;

	vec_for_each(instance, all)
		count += instance->has_events;
	if (!count)
		note("there are no events to count");
	vec_for_each(instance, all) {
		if (!instance->has_events)
			continue;
		if (count > 1)
			buf_printf(out, "%sinstance: %s\n",
				   out->size ? "\n" : "",
				   instance->name ?: "top");
		kind->print(instance->summary, out);
	}
}

/**
 * summarize() - read all events, and add the text of their summaries to @out
 * @kind: the kind of summary
 * @settings: is passed to &summary_kind.open
 * @reader: has the streams of one trace
 * @selector: chooses the events, or is NULL for all
 * @out: receives the text
 *
 * Return: 0, or -1 after a message.
 */
int summarize(const struct summary_kind *kind, void *settings,
	      struct event_reader *reader, struct selector *selector,
	      struct buf *out)
{
	struct instance_summaries all = {};
	struct instance_summary *instance;
	const struct event *event;
	struct loss lost = {};

	while ((event = event_reader_next(reader))) {
		if (event_is_loss(event))
			loss_add(&lost, event->loss);
		else if (selector && !selector_accepts(selector, event))
			continue;
		instance = find_instance(&all, event);
		if (!instance->summary)
			instance->summary = kind->open(settings, reader, event);
		instance->has_events |= !event_is_loss(event);
		kind->add(instance->summary, event);
	}
	progress_end();

	if (!reader->error)
		print_all(kind, &all, out);
	if (lost.gap)
		warning("events were lost, so the counts are too low");
	else if (lost.count)
		warning("%llu events were lost, so the counts are too low",
			lost.count);
	vec_for_each(instance, &all)
		if (instance->summary)
			kind->close(instance->summary);
	free(all.items);
	return reader->error;
}
