// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <fcntl.h>

#include "ftrace/events.h"
#include "ftrace/mount.h"
#include "ftrace/tracefs.h"
#include "ftrace/tracer.h"
#include "record/lanes.h"
#include "schema/pattern.h"
#include "util/io.h"
#include "util/log.h"

#define MAX_EVENTS_NAMED 4

/* Returns 0 or a negative errno. The trace owns the class in *@loaded. */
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

	/*
	 * Keep the recorder's own sched events. Analyses need every switch and
	 * wake-up, and these events cannot cause a feedback loop.
	 */
	if (!lanes->options->show_own_activity && !streq(system, "sched"))
		class->plan->flags |= RINGTAP_EVENT_HIDE_OWN;
	*loaded = schema_add(&lanes->trace->schema, class);
	return *loaded ? 0 : -EINVAL;
}

/*
 * Adds an event to the direct lane if possible, and otherwise to the ring lane.
 * If @why->text is set on entry, the direct lane is not tried. If the direct
 * lane refuses the event, @why is set to the reason.
 *
 * Returns the lane, or a negative errno.
 */
static int add_event(struct lanes *lanes, const char *system, const char *name,
		     struct ring_cause *why)
{
	const struct capture_ops *ops = lanes->capture->ops;
	struct event_class *class = NULL;
	int ret = load_class(lanes, system, name, &class);

	if (ret)
		return ret;
	ret = why->text ? 0 :
			  ops->add_event(lanes->capture, class,
					 RINGTAP_LANE_DIRECT);
	if (ret)
		*why = ring_cause_of_refusal(ret);
	if (why->text)
		return ops->add_event(lanes->capture, class, RINGTAP_LANE_RING) ?:
			       RINGTAP_LANE_RING;

	class->context = lanes->options->context;
	if (streq(system, "ftrace"))
		lanes->direct_functions = true;
	else
		vec_push(&lanes->direct, xasprintf("%s:%s", system, name));
	return RINGTAP_LANE_DIRECT;
}

static void count_on_ring(struct lanes *lanes, const char *system,
			  const char *name, struct ring_cause why)
{
	lanes->nr_ring++;
	ring_causes_add(&lanes->causes, why, xasprintf("%s:%s", system, name));
}

/*
 * Passes the patterns of -l and -n to the direct lane. Returns 0 or a
 * RINGTAP_REFUSAL_* value. After a refusal, ftrace's function tracer is used
 * instead, and setting that up reports any error in a pattern.
 */
static int add_function_patterns(const struct lanes *lanes)
{
	const struct ftrace_config *config = &lanes->options->ftrace;
	struct capture *capture = lanes->capture;
	char **pattern;
	int err = 0;

	vec_for_each(pattern, &config->functions)
		err = err   ?:
			      capture->ops->add_functions(capture, *pattern,
							  false);
	vec_for_each(pattern, &config->hidden_functions)
		err = err   ?:
			      capture->ops->add_functions(capture, *pattern,
							  true);
	if (err == -EOPNOTSUPP)
		return RINGTAP_REFUSAL_OLD_KERNEL;
	return err ? RINGTAP_REFUSAL_PATTERN : 0;
}

/*
 * Adds the classes of the "ftrace" system, which markers, stack traces,
 * trace_printk() and the tracers use.
 */
static int add_tracer_events(struct lanes *lanes, const char *common_cause)
{
	const struct ftrace_config *config = &lanes->options->ftrace;
	struct ring_cause tracer_cause = { common_cause ?:
						   tracer_why_ring(config) };
	struct ring_cause no_probe =
		ring_cause_of_refusal(RINGTAP_REFUSAL_NO_PROBE);
	char *folder __autofree = tracefs_path("events/ftrace");
	struct strings names = {};
	int err = tracefs_list_system("ftrace", &names);
	int refusal = tracer_cause.text ? 0 : add_function_patterns(lanes);
	char **name;

	if (refusal)
		tracer_cause = ring_cause_of_refusal(refusal);
	vec_for_each(name, &names) {
		int ret = add_event(lanes, "ftrace", *name,
				    streq(*name, "function") ? &tracer_cause :
							       &no_probe);

		if (ret < 0 && ret != -ENOTDIR)
			err = ret;
	}
	if (config->tracer && tracer_cause.text)
		ring_causes_add(&lanes->causes, tracer_cause,
				xasprintf("the %s tracer", config->tracer));
	strings_free(&names);
	return err ? fail_with(err, "cannot load the formats in %s", folder) :
		     0;
}

static void skip_event(struct selected_event *event, int err)
{
	/*
	 * Do not warn if the event's module or probe has just been removed, or
	 * if the lane has the event already.
	 */
	if (err != -ENOENT && err != -ENODEV && err != -EEXIST)
		warning("cannot record %s:%s: %s", event->system, event->name,
			strerror(-err));
	event->enabled = false;
	event->filtered_by = NULL;
}

/* Returns the reason why @event needs the ring lane, or NULL. */
static const char *why_ring(const struct lanes *lanes,
			    const struct selected_event *event)
{
	if (event->has_user_stacks)
		return "only ftrace can add stack traces";
	if (event->filtered_by)
		return "only ftrace can apply a filter";
	if (event->triggers.count)
		return "only ftrace can fire a trigger";
	if (event->may_appear)
		return "-a or a trigger can enable events later";
	if (event_has_settings(&lanes->ftrace->instance, event))
		return "the instance has a filter or a trigger of its own";
	return NULL;
}

/*
 * Gives each selected event a lane. On return, only the ring lane's events are
 * still marked as enabled, since only they must be enabled in ftrace.
 */
static void add_selection(struct lanes *lanes, struct selection *selection,
			  const char *common_cause)
{
	struct selected_event *event;

	vec_for_each(event, selection) {
		u32 tags = lanes->trace->schema.tags;
		struct ring_cause why = {};
		int lane;

		if (!event->enabled && !event->may_appear)
			continue;
		why.text = common_cause ?: why_ring(lanes, event);
		lane = add_event(lanes, event->system, event->name, &why);
		/*
		 * The schema's tags affect the names of other events, so an
		 * event that is declared but not enabled must not add any.
		 */
		if (!event->enabled)
			lanes->trace->schema.tags = tags;
		if (lane < 0)
			skip_event(event, lane);
		else if (lane == RINGTAP_LANE_DIRECT)
			event->enabled = false;
		else if (event->enabled)
			count_on_ring(lanes, event->system, event->name, why);
	}
}

/*
 * ftrace adds user stacks to all the events of an instance or to none. Call this
 * after add_selection(), when only the ring lane's events are enabled.
 */
static void warn_of_extra_stacks(const struct ftrace_config *config,
				 const struct selection *selection)
{
	struct ring_cause extra = {
		"ftrace adds them to every event on the ring lane"
	};
	const struct selected_event *event;
	char *text __autofree = NULL;

	if (!config->user_stacks || config->user_stacks_for_all)
		return;
	vec_for_each(event, selection)
		if (event->enabled && !event->has_user_stacks)
			vec_push(&extra.events,
				 xasprintf("%s:%s", event->system,
					   event->name));
	if (!extra.events.count)
		return;
	text = ring_cause_describe(&extra, MAX_EVENTS_NAMED);
	warning("events after --user-stacks get user stacks too: %s", text);
	strings_free(&extra.events);
}

static int switch_on(struct lanes *lanes, struct selection *selection)
{
	const struct event_requests *requests =
		&lanes->options->ftrace.requests;
	const struct instance *instance = &lanes->ftrace->instance;
	struct selected_event *event;

	if (events_set_filters(instance, requests, selection))
		return -1;
	vec_for_each(event, selection) {
		int err = event->enabled ? event_enable(instance, event) : 0;

		if (err) {
			skip_event(event, err);
			lanes->nr_ring--;
		}
	}
	return events_set_triggers(instance, requests, selection);
}

/* Deselects the events in @recorded, which are being recorded already. */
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
			event->triggers.count = 0;
		}
	}
}

/* Adds the events that were already enabled in an existing instance. */
static void adopt_enabled(struct lanes *lanes, struct selection *selection)
{
	struct ring_cause why = { "the instance had its own events enabled" };
	struct strings enabled = {};
	char **entry;

	instance_read_enabled(&lanes->ftrace->instance, &enabled);
	drop_recorded(selection, &enabled, false);
	vec_for_each(entry, &enabled) {
		char *system __autofree = NULL;
		const char *name = entry_split(*entry, &system);

		if (name && add_event(lanes, system, name, &why) >= 0)
			count_on_ring(lanes, system, name, why);
	}
	strings_free(&enabled);
}

static int read_selection(const struct lanes *lanes,
			  struct selection *selection, bool is_first)
{
	const struct ftrace_config *config = &lanes->options->ftrace;
	struct strings catalog = {};
	int err = config->requests.count || config->functions.count ||
				  config->all_formats ?
			  tracefs_list_events(&catalog) :
			  0;

	if (!err && is_first && !config->ignore_missing)
		err = check_requests(&config->requests, &catalog);
	if (!err)
		select_events(config, &catalog, selection);
	if (!err && is_first)
		selection_check_exclusions(config, &catalog, selection);
	strings_free(&catalog);
	return err;
}

/* Returns a reason that forces all events onto the ring lane, or NULL. */
static const char *find_common_cause(const struct lanes *lanes)
{
	if (!lanes->capture->is_module)
		return "the module is not in use";
	if (lanes->options->ring_only)
		return "--lane ring asks for it";
	if (lanes->options->is_flight &&
	    strings_have(&lanes->options->ftrace.options, "nooverwrite"))
		return "only ftrace can keep a flight recorder's oldest events";
	return why_ring_for_all(&lanes->ftrace->instance,
				&lanes->options->ftrace);
}

int lanes_assign(struct lanes *lanes)
{
	const struct ftrace_config *config = &lanes->options->ftrace;
	const char *common_cause = find_common_cause(lanes);
	struct selection selection = {};
	int err = read_selection(lanes, &selection, true) ?:
			  add_tracer_events(lanes, common_cause);

	if (!err && config->ignore_missing && !lanes->capture->is_module)
		warning("without the module, events that appear later are not recorded");
	if (!err) {
		if (!lanes->ftrace->instance.is_new)
			adopt_enabled(lanes, &selection);
		add_selection(lanes, &selection, common_cause);
		warn_of_extra_stacks(config, &selection);
		err = switch_on(lanes, &selection);
	}
	selection_free(&selection);
	return err;
}

/*
 * Adds the matching events of a module that has just been loaded. If there are
 * any, @declare is called before they are enabled.
 */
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
	add_selection(lanes, &selection,
		      "the direct lane takes no events after the start");

	/*
	 * Do not add a trigger twice. An event that is selected only for its
	 * triggers has them already, unless the event is new.
	 */
	vec_for_each(event, &selection)
		if (!event->enabled && event->triggers.count &&
		    event_has_triggers(&lanes->ftrace->instance, event))
			event->triggers.count = 0;
	if (!err && lanes->trace->schema.classes.count > nr_classes)
		err = declare(context);
	/* Keep recording even if the kernel rejects a filter or a trigger. */
	if (!err)
		switch_on(lanes, &selection);

	strings_free(&enabled);
	selection_free(&selection);
	return err;
}

void lanes_free(struct lanes *lanes)
{
	strings_free(&lanes->direct);
	ring_causes_free(&lanes->causes);
}
