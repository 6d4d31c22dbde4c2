// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <unistd.h>

#include "ftrace/events.h"
#include "util/log.h"

static char *event_file(const struct selected_event *event, const char *file)
{
	return xasprintf("events/%s/%s/%s", event->system, event->name, file);
}

/* Says why the kernel has refused @text. For these two causes, it logs nothing. */
static char *explain(const struct instance *instance, const char *text, int err)
{
	/* It has to fit in a page, with a newline and a NUL. */
	size_t longest = getpagesize() - 2;

	if (strlen(text) > longest)
		return xasprintf("it is longer than %zu characters", longest);
	if (err == -EEXIST)
		return xstrdup("the event has one of that kind already");
	return instance_explain_error(instance, err);
}

/*
 * As with ftrace's filter on a whole system, one that suits only some of its
 * events leaves the others unfiltered.
 */
static int set_filter(const struct instance *instance,
		      const struct event_request *request,
		      const struct selection *selection)
{
	const struct selected_event *event, *first_refused = NULL;
	char *reason __autofree = NULL;
	size_t accepted = 0, refused = 0;

	vec_for_each(event, selection) {
		char *file __autofree = event_file(event, "filter");
		int err;

		if (event->filtered_by != request)
			continue;
		err = instance_try_set(instance, file, request->filter);
		accepted += !err;
		if (err && !refused++) {
			first_refused = event;
			reason = explain(instance, request->filter, err);
		}
	}

	if (refused && !accepted)
		return fail("the kernel refuses the filter for %s:%s: %s",
			    first_refused->system, first_refused->name, reason);
	if (refused)
		warning("the filter '%s' does not suit %zu of the events of '%s', such as %s; those are recorded unfiltered",
			request->filter, refused, request->pattern,
			first_refused->name);
	return 0;
}

int events_set_filters(const struct instance *instance,
		       const struct event_requests *requests,
		       const struct selection *selection)
{
	const struct event_request *request;

	vec_for_each(request, requests)
		if (request->filter && set_filter(instance, request, selection))
			return -1;
	return 0;
}

static int set_trigger(const struct instance *instance,
		       const struct selected_event *event, const char *trigger)
{
	char *file __autofree = event_file(event, "trigger");
	char *removal __autofree = xasprintf("!%s", trigger);
	char *reason __autofree = NULL;
	int err;

	if (*trigger == '!' && instance->is_new)
		return fail(
			"'%s' removes a trigger, and a new instance has none",
			trigger);
	err = instance_append(instance, file, trigger,
			      *trigger == '!' ? NULL : removal);
	reason = err ? explain(instance, trigger, err) : NULL;
	return err ? fail("the kernel refuses the trigger '%s' for %s:%s: %s",
			  trigger, event->system, event->name, reason) :
		     0;
}

static int set_trigger_on_events(const struct instance *instance,
				 const struct selection *selection,
				 const char *trigger)
{
	const struct selected_event *event;
	const char **own;

	vec_for_each(event, selection)
		vec_for_each(own, &event->triggers)
			if (*own == trigger &&
			    set_trigger(instance, event, trigger))
				return -1;
	return 0;
}

/*
 * A hist trigger may use the variables of an earlier one. So they are set in the
 * user's order, and the undo log removes them in reverse.
 */
int events_set_triggers(const struct instance *instance,
			const struct event_requests *requests,
			const struct selection *selection)
{
	const struct event_request *request;
	char **trigger;

	vec_for_each(request, requests)
		vec_for_each(trigger, &request->triggers)
			if (set_trigger_on_events(instance, selection,
						  *trigger))
				return -1;
	return 0;
}

/* Returns a negative errno. */
int event_enable(const struct instance *instance,
		 const struct selected_event *event)
{
	char *file __autofree = event_file(event, "enable");

	return instance_append(instance, file, "1",
			       instance->is_new ? NULL : "0");
}

bool event_has_triggers(const struct instance *instance,
			const struct selected_event *event)
{
	char *file __autofree = event_file(event, "trigger");
	struct buf value __autobuf = {};

	return !instance_get(instance, file, &value) && value.size;
}

/* Whether the instance's owner has given the event a filter or a trigger. */
bool event_has_settings(const struct instance *instance,
			const struct selected_event *event)
{
	char *filter __autofree = event_file(event, "filter");
	struct buf value __autobuf = {};

	return !instance->is_new && ((!instance_get(instance, filter, &value) &&
				      !streq(value.data, "0")) ||
				     event_has_triggers(instance, event));
}

static bool has_on_off_command(const struct strings *commands)
{
	static const char *const words[] = { "traceon", "traceoff",
					     "enable_event", "disable_event" };
	char **command;
	size_t i;

	vec_for_each(command, commands)
		for (i = 0; i < ARRAY_SIZE(words); i++)
			if (strstr(*command, words[i]))
				return true;
	return false;
}

/* By -O, or because the instance's owner has set it. */
static bool has_option(const struct instance *instance,
		       const struct ftrace_config *config, const char *option)
{
	char *file __autofree = xasprintf("options/%s", option);
	char *opposite __autofree = xasprintf("no%s", option);

	return strings_have(&config->options, option) ||
	       (!strings_have(&config->options, opposite) &&
		instance_setting_is(instance, file, "1"));
}

/*
 * The direct lane bypasses what ftrace does to every event of an instance.
 * Returns why all events need the ring lane, or NULL if they do not.
 */
const char *why_ring_for_all(const struct instance *instance,
			     const struct ftrace_config *config)
{
	bool has_on_off = has_on_off_command(&config->functions);
	const struct event_request *request;

	vec_for_each(request, &config->requests)
		has_on_off |= has_on_off_command(&request->triggers);
	if (has_on_off)
		return "a trigger steers the recording";
	if (config->keep)
		return "-k keeps the instance";
	if (config->event_stacks ||
	    has_option(instance, config, "stacktrace") ||
	    has_option(instance, config, "userstacktrace"))
		return "only ftrace can add stack traces";
	return NULL;
}
