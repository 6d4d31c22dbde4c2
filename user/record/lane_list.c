// SPDX-License-Identifier: GPL-2.0-only
#include "ftrace/events.h"
#include "record/lane_events.h"
#include "record/lane_list.h"
#include "schema/pattern.h"

/* The direct lane keeps the condition of a stack trigger in the event's filter. */
static void add_lanes_trigger(struct recorded_event *item, u32 flags)
{
	char *condition __autofree = NULL;

	if (flags & RINGTAP_EVENT_FILTER_STACK) {
		condition = item->filter;
		item->filter = NULL;
	}
	vec_push(&item->triggers,
		 xasprintf("stacktrace:unlimited%s%s", condition ? " if " : "",
			   condition ?: ""));
}

static void add_event(const struct lanes *lanes, const char *entry,
		      bool is_direct, struct recorded_events *events)
{
	const struct instance *instance = &lanes->ftrace->instance;
	struct recorded_event item = { .place = PLACE_DIRECT };
	char *system __autofree = NULL;
	const char *name = entry_split(entry, &system);
	const struct selected_event event = { system, (char *)name };
	const struct lane_event *direct;

	/* set_event also has lines for modules that are not loaded. */
	if (!name || !*system)
		return;
	item.entry = xstrdup(entry);
	item.filter = event_read_filter(instance, &event);
	direct = is_direct ? lane_find(&lanes->direct, system, name) : NULL;
	if (!direct)
		item.place = event_is_enabled(instance, &event) ? PLACE_RING :
								  PLACE_NONE;
	else if (lane_fires_trigger(lanes, direct))
		add_lanes_trigger(&item, direct->flags);
	event_read_triggers(instance, &event, &item.triggers);
	vec_push(events, item);
}

static void add_patterns(const struct ftrace_config *config,
			 struct recorded_events *events)
{
	char **pattern;

	vec_for_each(pattern, &config->functions)
		strings_add(&events->functions, *pattern);
	vec_for_each(pattern, &config->hidden_functions)
		strings_add(&events->hidden_functions, *pattern);
}

static int compare_events(const void *a, const void *b)
{
	return strcmp(((const struct recorded_event *)a)->entry,
		      ((const struct recorded_event *)b)->entry);
}

/* The caller must call recorded_events_free(). */
void lanes_list(const struct lanes *lanes, struct recorded_events *events)
{
	const char *tracer = lanes->options->ftrace.tracer;
	struct strings direct = {}, enabled = {};
	char **entry;

	*events = (struct recorded_events){
		.tracer = tracer ? xstrdup(tracer) : NULL,
		.tracer_place = lanes->direct_functions ? PLACE_DIRECT :
							  PLACE_RING,
	};
	if (lanes->direct_functions)
		add_patterns(&lanes->options->ftrace, events);
	lane_list_direct(lanes, &direct);
	vec_for_each(entry, &direct)
		add_event(lanes, *entry, true, events);
	/* ftrace also lists an event as enabled if only its triggers are. */
	instance_read_enabled(&lanes->ftrace->instance, &enabled);
	vec_for_each(entry, &enabled)
		if (!strings_have(&direct, *entry))
			add_event(lanes, *entry, false, events);
	if (events->count)
		qsort(events->items, events->count, sizeof(*events->items),
		      compare_events);
	strings_free(&enabled);
	strings_free(&direct);
}

void recorded_events_free(struct recorded_events *events)
{
	struct recorded_event *event;

	vec_for_each(event, events) {
		free(event->entry);
		free(event->filter);
		strings_free(&event->triggers);
	}
	free(events->items);
	free(events->tracer);
	strings_free(&events->functions);
	strings_free(&events->hidden_functions);
	*events = (struct recorded_events){};
}
