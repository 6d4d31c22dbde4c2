// SPDX-License-Identifier: GPL-2.0-only
#include "capture/lane_query.h"
#include "ftrace/select.h"
#include "ftrace/tracefs.h"
#include "ftrace/tracer.h"
#include "record/trigger_events.h"
#include "schema/pattern.h"
#include "util/log.h"

/* These show a wait. The first is the one that gets user stacks. */
static const char *const wait_events[] = {
	"sched:sched_switch",
	"sched:sched_wakeup",
	"sched:sched_wakeup_new",
};

/* These show why the task had to wait. */
static const char *const reason_events[] = {
	"sched:sched_waking",	    "sched:sched_migrate_task",
	"sched:sched_process_fork", "sched:sched_process_exit",
	"irq:irq_handler_entry",    "irq:irq_handler_exit",
	"irq:softirq_entry",	    "irq:softirq_exit",
	"power:cpu_idle",
};

static const struct selected_event *find_event(const struct selection *recorded,
					       const char *entry)
{
	const struct selected_event *event;

	vec_for_each(event, recorded)
		if (pattern_matches(entry, event->system, event->name))
			return event->enabled ? event : NULL;
	return NULL;
}

/*
 * Returns a filter that passes the events of both @recorded and @cause, or NULL
 * if none is needed. To ftrace, the filter "0" means no filter.
 */
static char *widen_filter(const struct selected_event *recorded,
			  const struct selected_event *cause)
{
	if (!cause->filtered_by)
		return recorded ? xstrdup("0") : NULL;
	if (!recorded)
		return xstrdup(cause->filtered_by->filter);
	return xasprintf("(%s) || (%s)", recorded->filtered_by->filter,
			 cause->filtered_by->filter);
}

/*
 * Selects the events of -e, and returns whether there is any -e. It skips
 * --kprobe and --uprobe: those probes are not defined yet, and are recorded in
 * any case.
 */
static bool select_recorded(const struct record_options *options,
			    const struct strings *catalog,
			    struct selection *recorded)
{
	const struct event_request *given;
	struct ftrace_config plain = {};

	vec_for_each(given, &options->ftrace.requests)
		if (given->kind == REQUEST_EVENTS)
			vec_push(&plain.requests, *given);
	select_events(&plain, catalog, recorded);
	free(plain.requests.items);
	return plain.requests.count;
}

/* The request takes ownership of @pattern and @filter. */
static void add_request(struct record_options *options, char *pattern,
			char *filter)
{
	vec_push(&options->ftrace.requests,
		 (struct event_request){ REQUEST_EVENTS, pattern, pattern,
					 .filter = filter });
}

/* Adds the events of --snapshot-on, unless the recording has them already. */
static void add_causes(struct record_options *options,
		       const struct strings *catalog)
{
	const struct ftrace_config config = { .requests =
						      options->snapshot_on };
	struct selection recorded = {}, causes = {};
	const struct selected_event *cause;

	select_recorded(options, catalog, &recorded);
	select_events(&config, catalog, &causes);
	vec_for_each(cause, &causes) {
		char *entry = xasprintf("%s:%s", cause->system, cause->name);
		const struct selected_event *event = find_event(&recorded,
								entry);

		if (event && !event->filtered_by)
			free(entry);
		else
			add_request(options, entry, widen_filter(event, cause));
	}
	selection_free(&causes);
	selection_free(&recorded);
}

static bool is_direct(const struct lane_query *query, const char *entry)
{
	char *system __autofree = NULL;
	const char *name = entry_split(entry, &system);

	return !lane_query_ask(query, system, name);
}

/*
 * One event on the ring lane would nearly double the recording's buffers. So the
 * events that are not essential are left out if only they need that lane.
 */
static void add_latency_events(struct record_options *options,
			       const struct strings *catalog)
{
	struct ftrace_config *config = &options->ftrace;
	bool has_requests = config->requests.count;
	struct lane_query query = { .fd = -1 };
	bool is_all_direct = true;
	size_t i;

	if (!options->no_module && !options->ring_only &&
	    !tracer_is_latency(options->ftrace.tracer))
		lane_query_open(&query);
	for (i = 0; i < ARRAY_SIZE(wait_events); i++) {
		is_all_direct &= is_direct(&query, wait_events[i]);
		add_request(options, xstrdup(wait_events[i]), NULL);
	}
	/*
	 * A stack for every interrupt would be costly. But ftrace can spare
	 * only the events that take the direct lane.
	 */
	if (config->user_stacks && !has_requests && is_all_direct) {
		config->user_stacks_for_all = false;
		config->requests.items[0].has_user_stacks = true;
	}
	for (i = 0; i < ARRAY_SIZE(reason_events); i++) {
		const char *entry = reason_events[i];

		if (!strings_have(catalog, entry))
			note("%s is not recorded, as this kernel lacks it",
			     entry);
		else if (is_all_direct && !is_direct(&query, entry))
			note("%s is not recorded, as it cannot take the direct lane",
			     entry);
		else
			add_request(options, xstrdup(entry), NULL);
	}
	lane_query_close(&query);
}

static void warn_of_missing(const struct selection *recorded)
{
	struct buf missing __autobuf = {};
	size_t i;

	for (i = 0; i < ARRAY_SIZE(wait_events); i++)
		if (!find_event(recorded, wait_events[i]))
			buf_printf(&missing, " -e %s", wait_events[i]);
	if (missing.size)
		warning("a snapshot of --snapshot-on-latency may not show the wait; add%s",
			missing.data);
}

int trigger_events_select(struct record_options *options)
{
	struct selection recorded = {};
	struct strings catalog = {};

	if (!has_snapshot_trigger(options))
		return 0;
	if (tracefs_list_events(&catalog))
		return -1;
	if (options->latency_limits.count) {
		if (select_recorded(options, &catalog, &recorded))
			warn_of_missing(&recorded);
		else
			add_latency_events(options, &catalog);
	}
	add_causes(options, &catalog);
	selection_free(&recorded);
	strings_free(&catalog);
	return 0;
}
