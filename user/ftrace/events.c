// SPDX-License-Identifier: GPL-2.0-only
#include <errno.h>
#include <unistd.h>

#include "ftrace/events.h"
#include "ftrace/triggers.h"
#include "util/log.h"

static char *event_file(const struct selected_event *event, const char *file)
{
	return xasprintf("events/%s/%s/%s", event->system, event->name, file);
}

/*
 * Returns why the kernel rejected @text; the caller frees the result. The
 * kernel logs nothing for the two causes that are tested here.
 */
static char *explain(const struct instance *instance, const char *text, int err)
{
	/* The text must fit in a page, together with a newline and a NUL. */
	size_t longest = getpagesize() - 2;

	if (strlen(text) > longest)
		return xasprintf("it is longer than %zu characters", longest);
	if (err == -EEXIST)
		return xstrdup("the event has one of that kind already");
	return instance_explain_error(instance, err);
}

/*
 * If the kernel accepts the filter for only some of the request's events, the
 * other events are recorded unfiltered. ftrace does the same with a filter on a
 * whole system.
 */
static int set_filter(const struct instance *instance,
		      const struct event_request *request,
		      const struct selection *selection)
{
	const struct selected_event *event, *first_refused = NULL;
	char *reason __autofree = NULL;
	size_t accepted = 0, refused = 0;

	vec_for_each(event, selection) {
		int err;

		if (event->filtered_by != request)
			continue;
		err = event_set_filter(instance, event, request->filter);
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

/* Returns 0 or a negative errno. After a failure, the event has no filter. */
int event_set_filter(const struct instance *instance,
		     const struct selected_event *event, const char *filter)
{
	char *file __autofree = event_file(event, "filter");

	return instance_try_set(instance, file, filter);
}

/* What a trigger has done to another event outlasts the trigger. */
static void remember_switched_event(const struct instance *instance,
				    const char *trigger)
{
	char *entry __autofree = trigger_switched_event(trigger);
	char *file __autofree = entry ? event_file_of_entry(entry, "enable") :
					NULL;
	char *path __autofree = file ? instance_path(instance, file) : NULL;
	struct buf value __autobuf = {};

	if (path && instance->log && !instance->is_new &&
	    !instance_read(instance, file, &value))
		undo_add(instance->log, path,
			 *buf_text(&value) == '1' ? "1" : "0", WRITE_APPEND);
}

int event_add_trigger(const struct instance *instance,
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
	remember_switched_event(instance, trigger);
	err = instance_append(instance, file, trigger,
			      *trigger == '!' ? NULL : removal);
	reason = err ? explain(instance, trigger, err) : NULL;
	return err ? fail("the kernel refuses the trigger '%s' for %s:%s: %s",
			  trigger, event->system, event->name, reason) :
		     0;
}

/* Removes a trigger that event_add_trigger() has added. */
int event_remove_trigger(const struct instance *instance,
			 const struct selected_event *event,
			 const char *trigger)
{
	char *file __autofree = event_file(event, "trigger");
	char *path __autofree = instance_path(instance, file);
	char *removal __autofree = xasprintf("!%s", trigger);
	int err = undo_now(instance->log, path, removal);

	return err ? fail_with(err, "cannot remove the trigger '%s' from %s:%s",
			       trigger, event->system, event->name) :
		     0;
}

static int set_trigger_on_events(const struct instance *instance,
				 const struct selection *selection,
				 const char *trigger, bool is_trial)
{
	char *text __autofree = is_trial ? trigger_paused(trigger) :
					   xstrdup(trigger);
	const struct selected_event *event;
	const char **own;

	vec_for_each(event, selection)
		vec_for_each(own, &event->triggers)
			if (*own == trigger && !event->is_direct &&
			    event_add_trigger(instance, event, text))
				return -1;
	return 0;
}

/*
 * A hist trigger may use the variables of an earlier trigger. So triggers are
 * set in command line order, and the undo log removes them in reverse order.
 * With @is_trial, hist triggers are paused.
 */
int events_set_triggers(const struct instance *instance,
			const struct event_requests *requests,
			const struct selection *selection, bool is_trial)
{
	const struct event_request *request;
	char **trigger;

	vec_for_each(request, requests)
		vec_for_each(trigger, &request->triggers)
			if (set_trigger_on_events(instance, selection, *trigger,
						  is_trial))
				return -1;
	return 0;
}

/*
 * Returns 0 or a negative errno. The triggers of an event that is off still fire.
 * tracefs_event_enable() would bypass the undo log, and would search the event
 * directories for each event.
 */
int event_switch(const struct instance *instance,
		 const struct selected_event *event, bool on)
{
	char *file __autofree = event_file(event, "enable");
	char *off __autofree = xasprintf("!%s:%s", event->system, event->name);
	const char *opposite = on ? "0" : "1";
	int err = instance_append(instance, file, on ? "1" : "0",
				  instance->is_new ? NULL : opposite);

	/*
	 * Only root can write to the files of a probe or a module that is newer
	 * than the group's permissions.
	 */
	return err == -EACCES ?
		       instance_append(instance, "set_event",
				       on ? off + 1 : off, on ? off : off + 1) :
		       err;
}

/* Returns false if only the event's triggers are enabled. */
bool event_is_enabled(const struct instance *instance,
		      const struct selected_event *event)
{
	char *file __autofree = event_file(event, "enable");
	struct buf value __autobuf = {};

	return !instance_read(instance, file, &value) &&
	       *buf_text(&value) == '1';
}

/* Adds the event's triggers to @triggers, in the form in which ftrace shows them. */
void event_read_triggers(const struct instance *instance,
			 const struct selected_event *event,
			 struct strings *triggers)
{
	char *file __autofree = event_file(event, "trigger");
	struct buf text __autobuf = {};

	/* Without a trigger, the file has a comment. */
	if (!instance_read(instance, file, &text) && *buf_text(&text) != '#')
		strings_split(triggers, buf_text(&text), "\n");
}

/* Returns NULL if the event has no filter. The caller frees the result. */
char *event_read_filter(const struct instance *instance,
			const struct selected_event *event)
{
	char *file __autofree = event_file(event, "filter");
	struct buf value __autobuf = {};

	if (instance_get(instance, file, &value) ||
	    streq(value.data, NO_FILTER))
		return NULL;
	return xstrdup(value.data);
}

bool event_has_triggers(const struct instance *instance,
			const struct selected_event *event)
{
	char *file __autofree = event_file(event, "trigger");
	struct buf value __autobuf = {};

	return !instance_get(instance, file, &value) && value.size;
}

bool event_has_filter(const struct instance *instance,
		      const struct selected_event *event)
{
	char *filter __autofree = event_read_filter(instance, event);

	return filter;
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

/*
 * Returns whether @option will be on, either by -O or because it is on already.
 */
static bool has_option(const struct instance *instance,
		       const struct ftrace_config *config, const char *option)
{
	char *file __autofree = xasprintf("options/%s", option);
	char *opposite __autofree = xasprintf("no%s", option);
	bool is_on = instance_setting_is(instance, file, "1");
	char **given;

	vec_for_each(given, &config->options)
		if (streq(*given, option) || streq(*given, opposite))
			is_on = streq(*given, option);
	return is_on;
}

/*
 * The direct lane bypasses the processing that ftrace applies to every event of
 * an instance. Returns the reason why all events need the ring lane, or NULL if
 * they do not.
 */
const char *why_ring_for_all(const struct instance *instance,
			     const struct ftrace_config *config)
{
	bool has_on_off = has_on_off_command(&config->functions);
	const struct event_request *request;

	vec_for_each(request, &config->requests)
		has_on_off |= has_on_off_command(&request->triggers);
	if (has_on_off)
		return "a trigger turns tracing or events on or off";
	if (config->keep)
		return "-k keeps the instance";
	return NULL;
}

/* Returns the RINGTAP_EVENT_* bits of the stacks that every event gets. */
u32 stacks_for_all(const struct instance *instance,
		   const struct ftrace_config *config)
{
	bool has_user = config->user_stacks ?
				config->user_stacks_for_all :
				has_option(instance, config, "userstacktrace");

	return (has_user ? RINGTAP_EVENT_USER_STACK : 0) |
	       (has_option(instance, config, "stacktrace") ?
			RINGTAP_EVENT_KERNEL_STACK :
			0);
}
