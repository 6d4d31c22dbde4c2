// SPDX-License-Identifier: GPL-2.0-only
#include <stdint.h>

#include "report/filter/describe.h"
#include "report/filter/filter.h"
#include "util/log.h"

/**
 * struct filter - one -F option
 * @text: the option's argument
 * @patterns: each is SYSTEM/EVENT, or one regex for the system or the event
 * @condition: the part after the colon; it has no steps if there is no colon
 * @events: the events of the trace that @patterns match
 * @is_selected: for each event id, whether the event is in @events
 */
struct filter {
	const char *text;
	struct strings patterns;
	struct condition condition;
	VEC(struct tep_event *) events;
	bool is_selected[UINT16_MAX + 1];
};

struct event_regex {
	regex_t parts[2];
	size_t nr_parts;
};

static void event_regex_free(struct event_regex *regex)
{
	while (regex->nr_parts)
		regfree(&regex->parts[--regex->nr_parts]);
}

#define __autoregex __attribute__((cleanup(event_regex_free)))

static int compile(struct event_regex *regex, const char *pattern)
{
	struct strings parts = {};
	char *error __autofree = NULL;
	char **part;

	strings_split(&parts, pattern, "/");
	if (!parts.count || parts.count > ARRAY_SIZE(regex->parts))
		error = xstrdup("expected EVENT, SYSTEM or SYSTEM/EVENT");
	vec_for_each(part, &parts) {
		error = error ?:
				regex_compile(&regex->parts[regex->nr_parts],
					      *part, REGEX_FOR_NAMES);
		regex->nr_parts += !error;
	}
	strings_free(&parts);
	return error ? fail("cannot use '%s' as a regular expression for the events of -F: %s",
			    pattern, error) :
		       0;
}

static bool event_matches(const struct event_regex *regex,
			  const struct tep_event *event)
{
	bool by_system = regex_matches_whole(&regex->parts[0], event->system);
	bool by_name = regex_matches_whole(&regex->parts[regex->nr_parts - 1],
					   event->name);

	return regex->nr_parts == 1 ? by_system || by_name :
				      by_system && by_name;
}

/* Splits the comma-separated list of events, ignoring white space. */
static void split_patterns(struct strings *patterns, const char *text,
			   size_t length)
{
	char *list __autofree = xzalloc(length + 1);
	size_t kept = 0, i;

	for (i = 0; i < length; i++)
		if (!strchr(" \t\n", text[i]))
			list[kept++] = text[i];
	strings_split(patterns, list, ",");
}

/*
 * Parses @text and adds it to @filters. This checks only the syntax, and
 * filters_bind() checks the names. @text must outlive @filters.
 */
int filters_add(struct filters *filters, const char *text)
{
	struct filter *filter = xzalloc(sizeof(*filter));
	size_t length = strcspn(text, ":");
	char **pattern;

	vec_push(filters, filter);
	filter->text = text;
	split_patterns(&filter->patterns, text, length);
	if (!filter->patterns.count ||
	    (!text[length] && strpbrk(text, "=<>~&")))
		return fail(
			"a filter begins with its events, as in 'sched_switch: prev_pid == 1' or '.*: CPU == 0', and '%s' does not",
			text);
	vec_for_each(pattern, &filter->patterns) {
		struct event_regex regex __autoregex = {};

		if (compile(&regex, *pattern))
			return -1;
	}
	return text[length] ? condition_parse(&filter->condition, text,
					      text + length + 1) :
			      0;
}

static int select_events(struct filter *filter, const char *pattern,
			 struct tep_handle *tep)
{
	struct event_regex regex __autoregex = {};
	bool found = false;
	int i;

	if (compile(&regex, pattern))
		return -1;
	for (i = 0; i < tep_get_events_count(tep); i++) {
		struct tep_event *event = tep_get_event(tep, i);

		if (!event_matches(&regex, event))
			continue;
		found = true;
		if (!filter->is_selected[(u16)event->id])
			vec_push(&filter->events, event);
		filter->is_selected[(u16)event->id] = true;
	}
	if (!found)
		return fail(
			"the trace has no event that matches '%s'; -F takes regular expressions, as in 'sched/sched_wak.*', and `ringtap info` lists the events",
			pattern);
	return 0;
}

/*
 * Checks the fields that a comparison names. It is enough if one of the
 * filter's events has them.
 */
static int check_comparison(const struct filter *filter,
			    const struct step *step)
{
	bool has_left = false, has_right = false;
	struct tep_event **event;

	vec_for_each(event, &filter->events) {
		if (comparison_is_valid(step, *event))
			return 0;
		has_left |= operand_exists(&step->left, *event);
		has_right |= operand_exists(&step->right, *event);
	}
	if (!has_right)
		return fail(
			"no event of the filter '%s' has a field '%s'; a text value needs quotes",
			filter->text, step->right.field);
	if (has_left)
		warning("the filter '%s' compares %s with a value of another kind; `ringtap report -R` shows the fields",
			filter->text, step->left.field ?: "a number");
	else
		warning("no event of the filter '%s' has a field '%s'; `ringtap report -R` shows the fields",
			filter->text, step->left.field);
	return 0;
}

/*
 * Resolves the filters' event patterns for a trace, and checks their fields.
 * Call this once, before filters_match().
 */
int filters_bind(const struct filters *filters, struct tep_handle *tep)
{
	const struct step *step;
	struct filter **filter;
	char **pattern;

	vec_for_each(filter, filters) {
		vec_for_each(pattern, &(*filter)->patterns)
			if (select_events(*filter, *pattern, tep))
				return -1;
		vec_for_each(step, &(*filter)->condition)
			if (step->operation < OP_NOT &&
			    check_comparison(*filter, step))
				return -1;
	}
	return 0;
}

static bool condition_matches(const struct condition *condition,
			      struct tep_event *event,
			      struct tep_record *record)
{
	/*
	 * A stack with one pending result for each level of nesting. results[0]
	 * is the result of an empty condition.
	 */
	bool results[MAX_CONDITION_DEPTH + 3] = { true }, *last = results;
	const struct step *step;

	vec_for_each(step, condition) {
		if (step->operation < OP_NOT) {
			*++last = comparison_matches(step, event, record);
		} else if (step->operation == OP_NOT) {
			*last = !*last;
		} else {
			last--;
			*last = step->operation == OP_AND ? last[0] && last[1] :
							    last[0] || last[1];
		}
	}
	return *last;
}

/*
 * Returns true if any filter matches. @event is NULL if the record has no
 * format, and then no filter matches.
 */
bool filters_match(const struct filters *filters, struct tep_event *event,
		   struct tep_record *record)
{
	struct filter **filter;

	vec_for_each(filter, filters)
		if (event && (*filter)->is_selected[(u16)event->id] &&
		    condition_matches(&(*filter)->condition, event, record))
			return true;
	return false;
}

/* Adds a line for each event of each filter, in trace-cmd's order. */
void filters_describe(const struct filters *filters, struct buf *out)
{
	struct filter **filter;
	size_t i;

	vec_for_each(filter, filters) {
		for (i = (*filter)->events.count; i--;) {
			struct tep_event *event = (*filter)->events.items[i];
			char *text __autofree = condition_describe(
				&(*filter)->condition, event);

			buf_printf(out, " '%s: %s'\n", event->name, text);
		}
	}
}

void filters_free(struct filters *filters)
{
	struct filter **filter;

	vec_for_each(filter, filters) {
		strings_free(&(*filter)->patterns);
		condition_free(&(*filter)->condition);
		free((*filter)->events.items);
		free(*filter);
	}
	free(filters->items);
}
