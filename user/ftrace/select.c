// SPDX-License-Identifier: GPL-2.0-only
#include "ftrace/select.h"
#include "ftrace/triggers.h"
#include "schema/pattern.h"
#include "util/log.h"

#define MAX_SUGGESTIONS 4
#define MAX_COMPARED_LENGTH 128

/* Returns the Levenshtein distance, ignoring case. */
static size_t edit_distance(const char *a, const char *b)
{
	size_t row[MAX_COMPARED_LENGTH + 1],
		length = strnlen(b, MAX_COMPARED_LENGTH), i, j;

	for (j = 0; j <= length; j++)
		row[j] = j;
	for (i = 0; a[i] && i < MAX_COMPARED_LENGTH; i++) {
		size_t diagonal = row[0]++;

		for (j = 1; j <= length; j++) {
			size_t best = min_u64(
				diagonal + !!strncasecmp(a + i, b + j - 1, 1),
				min_u64(row[j], row[j - 1]) + 1);

			diagonal = row[j];
			row[j] = best;
		}
	}
	return row[length];
}

struct suggestions {
	const char *word;
	size_t distance;
	struct strings names;
};

static void consider(struct suggestions *best, const char *name)
{
	size_t distance = edit_distance(best->word, name);

	/*
	 * A name that contains the word is a close match, but one typo is
	 * closer.
	 */
	if (distance > 2 && strlen(best->word) > 3 && strstr(name, best->word))
		distance = 2;
	if (distance < best->distance) {
		best->distance = distance;
		strings_free(&best->names);
	}
	if (distance == best->distance && best->names.count < MAX_SUGGESTIONS &&
	    !strings_have(&best->names, name))
		strings_add(&best->names, name);
}

static int report_unknown(const char *pattern, const struct strings *catalog)
{
	const char *separator = strpbrk(pattern, ":/");
	struct suggestions best = {
		.word = pattern,
		.distance = 2 + strnlen(pattern, MAX_COMPARED_LENGTH) / 6
	};
	struct buf advice __autobuf = {};
	char **entry;

	vec_for_each(entry, catalog) {
		char *system __autofree = NULL;
		const char *name = entry_split(*entry, &system);

		if (separator) {
			consider(&best, *entry);
		} else if (name) {
			consider(&best, system);
			consider(&best, name);
		}
	}
	vec_for_each(entry, &best.names)
		buf_printf(&advice, "%s%s",
			   advice.size ? " or " : "did you mean ", *entry);
	buf_puts(&advice,
		 advice.size ? "?" : "`ringtap list -e` shows them all");
	strings_free(&best.names);
	return fail("no event matches '%s'; %s", pattern, advice.data);
}

bool request_matches_any(const struct event_request *request,
			 const struct strings *catalog)
{
	char **entry;

	vec_for_each(entry, catalog)
		if (pattern_matches_entry(request->pattern, *entry))
			return true;
	return false;
}

int check_requests(const struct event_requests *requests,
		   const struct strings *catalog)
{
	const struct event_request *request;

	vec_for_each(request, requests) {
		if (request->is_optional ||
		    request_matches_any(request, catalog))
			continue;
		if (!pattern_matches(request->pattern, "ftrace", "print"))
			return report_unknown(request->pattern, catalog);
		if (request->filter || request->triggers.count ||
		    request->excluded)
			return fail(
				"all markers are always recorded, so '%s' takes no -f, -R or -v",
				request->pattern);
	}
	return 0;
}

/* Returns whether a request matches no event yet, as -i allows. */
bool requests_await_events(const struct event_requests *requests,
			   const struct strings *catalog)
{
	const struct event_request *request;

	vec_for_each(request, requests)
		if (!request->excluded && !request->is_optional &&
		    !request_matches_any(request, catalog) &&
		    !pattern_matches(request->pattern, "ftrace", "print"))
			return true;
	return false;
}

/*
 * Returns whether one of @commands has an enable_event or a disable_event for
 * @entry. @commands are triggers or function patterns.
 */
static bool switches(const struct strings *commands, const char *entry)
{
	char *wanted __autofree = commands->count ?
					  xasprintf("able_event:%s", entry) :
					  NULL;
	char **command;

	vec_for_each(command, commands) {
		const char *found = strstr(*command, wanted);

		if (found && strchr(": ", found[strlen(wanted)]))
			return true;
	}
	return false;
}

static void add_trigger(struct selected_event *event, const char *trigger)
{
	const char **earlier;

	vec_for_each(earlier, &event->triggers)
		if (streq(*earlier, trigger))
			return;
	vec_push(&event->triggers, trigger);
}

static void remove_trigger(struct selected_event *event, const char *removal)
{
	const char **earlier;
	size_t count = 0;

	vec_for_each(earlier, &event->triggers)
		if (!trigger_removes(removal, *earlier))
			event->triggers.items[count++] = *earlier;
	event->triggers.count = count;
}

static void apply(const struct event_request *request, const char *entry,
		  struct selected_event *event)
{
	char **trigger;

	event->may_appear |= switches(&request->triggers, entry);
	if (!pattern_matches(request->pattern, event->system, event->name))
		return;

	event->is_named = true;
	event->enabled = !request->excluded;
	event->has_user_stacks |= request->has_user_stacks;
	if (request->filter)
		event->filtered_by = request;
	vec_for_each(trigger, &request->triggers) {
		if (request->is_change && **trigger == '!')
			remove_trigger(event, *trigger);
		else
			add_trigger(event, *trigger);
	}
}

void selected_event_free(struct selected_event *event)
{
	free(event->system);
	free(event->name);
	free(event->triggers.items);
}

/*
 * Applies @config to the event @entry, whether or not it selects that event. The
 * caller must call selected_event_free().
 */
void select_event(const struct ftrace_config *config, const char *entry,
		  struct selected_event *event)
{
	const struct event_request *request;
	const char *name;

	*event = (struct selected_event){};
	name = entry_split(entry, &event->system);
	if (!name)
		return;
	event->name = xstrdup(name);
	event->may_appear = config->all_formats ||
			    switches(&config->functions, entry);
	vec_for_each(request, &config->requests)
		apply(request, entry, event);
}

void select_events(const struct ftrace_config *config,
		   const struct strings *catalog, struct selection *selection)
{
	struct selected_event event;
	char **entry;

	vec_for_each(entry, catalog) {
		select_event(config, *entry, &event);
		if (!event.enabled && !event.may_appear)
			event.filtered_by = NULL;
		if (event.enabled || event.may_appear || event.triggers.count)
			vec_push(selection, event);
		else
			selected_event_free(&event);
	}
}

static bool filters_any(const struct event_request *request,
			const struct selection *selection)
{
	const struct selected_event *event;

	vec_for_each(event, selection)
		if (event->filtered_by == request)
			return true;
	return false;
}

/* Warns if -v excludes more than the user probably intended. */
void selection_check_exclusions(const struct ftrace_config *config,
				const struct strings *catalog,
				const struct selection *selection)
{
	const struct event_request *request;
	bool excludes = false;

	vec_for_each(request, &config->requests) {
		excludes |= request->excluded;
		if (request->excluded && request->filter &&
		    !filters_any(request, selection) &&
		    request_matches_any(request, catalog))
			warning("the filter '%s' has no effect, as -v leaves out all of '%s'; to leave out a part, put its -e before -v, with the opposite filter",
				request->filter, request->pattern);
	}
	if (excludes && !selection->count && !config->tracer &&
	    !config->instance && !config->ignore_missing)
		warning("-v leaves no event to record; it takes events out of the -e before it, such as -e all");
}

void selection_free(struct selection *selection)
{
	struct selected_event *event;

	vec_for_each(event, selection)
		selected_event_free(event);
	free(selection->items);
	*selection = (struct selection){};
}
