// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>

#include "ftrace/events.h"
#include "ftrace/tracefs.h"
#include "ftrace/tracer.h"
#include "record/lanes.h"
#include "schema/pattern.h"
#include "util/io.h"
#include "util/log.h"

/* Returns a negative errno. The trace owns @loaded. */
static int load_class(struct lanes *lanes, const char *system, const char *name,
		      struct event_class **loaded)
{
	struct buf format __autobuf = {};
	int err = tracefs_read_format(system, name, &format);
	struct event_class *class;

	if (err)
		return err;
	class = event_class_parse(system, format.data, lanes->trace->long_size);
	if (!class)
		return -EINVAL;

	/* Analyses need every switch and wake-up, and those cannot feed back. */
	if (!lanes->options->show_own_activity && !streq(system, "sched"))
		class->plan->flags |= RINGTAP_EVENT_HIDE_OWN;
	*loaded = schema_add(&lanes->trace->schema, class);
	return *loaded ? 0 : -EINVAL;
}

/* Returns the lane, or a negative errno. */
static int add_event(struct lanes *lanes, const char *system, const char *name,
		     bool may_be_direct)
{
	const struct capture_ops *ops = lanes->capture->ops;
	struct event_class *class = NULL;
	int err = load_class(lanes, system, name, &class);

	if (err)
		return err;
	if (may_be_direct &&
	    !ops->add_event(lanes->capture, class, RINGTAP_LANE_DIRECT)) {
		class->context = lanes->options->context;
		if (streq(system, "ftrace"))
			lanes->direct_functions = true;
		else
			vec_push(&lanes->direct,
				 xasprintf("%s:%s", system, name));
		return RINGTAP_LANE_DIRECT;
	}
	return ops->add_event(lanes->capture, class, RINGTAP_LANE_RING) ?:
		       RINGTAP_LANE_RING;
}

/* If a pattern fails here, ftrace's tracer takes over, and says why. */
static bool prepare_direct_functions(const struct lanes *lanes)
{
	const struct ftrace_config *config = &lanes->options->ftrace;
	struct capture *capture = lanes->capture;
	bool ok = capture->is_module && tracer_is_plain_function(config);
	char **pattern;

	vec_for_each(pattern, &config->functions)
		ok = ok &&
		     !capture->ops->add_functions(capture, *pattern, false);
	vec_for_each(pattern, &config->hidden_functions)
		ok = ok &&
		     !capture->ops->add_functions(capture, *pattern, true);
	return ok;
}

/* Markers, stacks, trace_printk() and every tracer write these. */
static int add_tracer_events(struct lanes *lanes, bool may_be_direct)
{
	char *folder __autofree = tracefs_path("events/ftrace");
	struct strings names = {};
	int err = list_directory(AT_FDCWD, folder, &names);
	char **name;

	vec_for_each(name, &names) {
		int ret = add_event(lanes, "ftrace", *name,
				    may_be_direct && streq(*name, "function") &&
					    prepare_direct_functions(lanes));

		if (ret < 0 && ret != -ENOTDIR)
			err = ret;
	}
	strings_free(&names);
	return err ? fail_with(err, "cannot load the formats in %s", folder) :
		     0;
}

static void skip_event(struct selected_event *event, int err)
{
	/* Its module, or its probe, may have just gone. */
	if (err != -ENOENT && err != -ENODEV && err != -EEXIST)
		warning("cannot record %s:%s: %s", event->system, event->name,
			strerror(-err));
	event->enabled = false;
	event->filtered_by = NULL;
}

/* Afterwards, only the events of the ring lane are still marked as enabled. */
static void add_selection(struct lanes *lanes, struct selection *selection,
			  bool may_be_direct)
{
	struct selected_event *event;

	vec_for_each(event, selection) {
		bool is_plain = !event->filtered_by && !event->triggers.count &&
				!event->may_appear;
		int lane;

		if (!event->enabled && !event->may_appear)
			continue;
		lane = add_event(
			lanes, event->system, event->name,
			may_be_direct && is_plain &&
				!event_has_settings(&lanes->ftrace->instance,
						    event));
		if (lane < 0)
			skip_event(event, lane);
		else if (lane == RINGTAP_LANE_DIRECT)
			event->enabled = false;
		else
			lanes->nr_ring += event->enabled;
	}
}

static int switch_on(struct lanes *lanes, struct selection *selection)
{
	const struct instance *instance = &lanes->ftrace->instance;
	struct selected_event *event;

	if (events_set_filters(instance, &lanes->options->ftrace.requests,
			       selection))
		return -1;
	vec_for_each(event, selection) {
		int err = event->enabled ? event_enable(instance, event) : 0;

		if (err) {
			skip_event(event, err);
			lanes->nr_ring--;
		}
		if (event_set_triggers(instance, event))
			return -1;
	}
	return 0;
}

/* Leaves alone the events that are being recorded already. */
static void drop_recorded(struct selection *selection,
			  const struct strings *recorded, bool drop_settings)
{
	struct selected_event *event;

	vec_for_each(event, selection) {
		char *entry __autofree = xasprintf("%s:%s", event->system,
						   event->name);

		if (!strings_have(recorded, entry))
			continue;
		event->enabled = false;
		event->may_appear = false;
		if (drop_settings) {
			event->filtered_by = NULL;
			strings_free(&event->triggers);
		}
	}
}

/* What its owner had enabled in an instance is part of the recording. */
static void adopt_enabled(struct lanes *lanes, struct selection *selection)
{
	struct strings enabled = {};
	char **entry;

	instance_read_enabled(&lanes->ftrace->instance, &enabled);
	drop_recorded(selection, &enabled, false);
	vec_for_each(entry, &enabled) {
		char *system __autofree = NULL;
		const char *name = entry_split(*entry, &system);

		if (name && add_event(lanes, system, name, false) >= 0)
			lanes->nr_ring++;
	}
	strings_free(&enabled);
}

static int read_selection(const struct lanes *lanes,
			  struct selection *selection, bool must_match)
{
	const struct ftrace_config *config = &lanes->options->ftrace;
	struct strings catalog = {};
	int err = config->requests.count || config->functions.count ||
				  config->all_formats ?
			  tracefs_read_words("available_events", &catalog) :
			  0;

	if (!err && must_match)
		err = check_requests(&config->requests, &catalog);
	if (!err)
		select_events(config, &catalog, selection);
	strings_free(&catalog);
	return err;
}

int lanes_assign(struct lanes *lanes)
{
	const struct ftrace_config *config = &lanes->options->ftrace;
	bool may_be_direct = !lanes->options->ring_only &&
			     !needs_ring_for_all(config);
	struct selection selection = {};
	int err = read_selection(lanes, &selection, !config->ignore_missing) ?:
			  add_tracer_events(lanes, may_be_direct);

	if (!err && config->ignore_missing && !lanes->capture->is_module)
		warning("without the module, events that appear later are not recorded");
	if (!err) {
		if (!lanes->ftrace->instance.is_new)
			adopt_enabled(lanes, &selection);
		add_selection(lanes, &selection, may_be_direct);
		err = switch_on(lanes, &selection);
	}
	selection_free(&selection);
	return err;
}

/* A module has come. @declare is called before any new event can be raised. */
int lanes_assign_new(struct lanes *lanes, int (*declare)(void *context),
		     void *context)
{
	size_t nr_classes = lanes->trace->schema.classes.count;
	struct selection selection = {};
	struct strings enabled = {};
	struct selected_event *event;
	int err = read_selection(lanes, &selection, false);

	instance_read_enabled(&lanes->ftrace->instance, &enabled);
	drop_recorded(&selection, &enabled, true);
	drop_recorded(&selection, &lanes->direct, true);
	add_selection(lanes, &selection, false);

	/* Those that only fire triggers have them already. */
	vec_for_each(event, &selection)
		if (!event->enabled)
			strings_free(&event->triggers);
	if (!err && lanes->trace->schema.classes.count > nr_classes)
		err = declare(context);
	/* A filter or trigger that the kernel refuses is no reason to stop now. */
	if (!err)
		switch_on(lanes, &selection);

	strings_free(&enabled);
	selection_free(&selection);
	return err;
}

void lanes_free(struct lanes *lanes)
{
	strings_free(&lanes->direct);
}
