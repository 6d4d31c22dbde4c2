// SPDX-License-Identifier: GPL-2.0-only
#include "capture/refusal.h"
#include "record/ring_causes.h"
#include "util/log.h"

/* With more events than this, a message has a count per system, not names. */
#define MAX_NAMES 4

/* @refusal is the direct lane's reason for refusing an event. */
struct ring_cause ring_cause_of_refusal(int refusal)
{
	return (struct ring_cause){ refusal_cause(refusal),
				    refusal_fix(refusal) };
}

/* Takes ownership of @event. @cause.events must be empty. */
void ring_causes_add(struct ring_causes *causes, struct ring_cause cause,
		     char *event)
{
	size_t i = 0;

	while (i < causes->count && !streq(causes->items[i].text, cause.text))
		i++;
	if (i == causes->count)
		vec_push(causes, cause);
	vec_push(&causes->items[i].events, event);
}

bool ring_causes_have(const struct ring_causes *causes, const char *event)
{
	const struct ring_cause *cause;

	vec_for_each(cause, causes)
		if (strings_have(&cause->events, event))
			return true;
	return false;
}

/* Counts the consecutive events from @first that are in the same system. */
static size_t count_in_system(const struct strings *events, size_t first)
{
	size_t length = strcspn(events->items[first], ":") + 1, end = first + 1;

	while (end < events->count &&
	       !strncmp(events->items[end], events->items[first], length))
		end++;
	return end - first;
}

/*
 * Returns "EVENTS, as REASON", which the caller frees. With more than
 * @max_names events, it lists a count for each system instead of the names.
 */
char *ring_cause_describe(const struct ring_cause *cause, size_t max_names)
{
	const struct strings *events = &cause->events;
	struct buf list __autobuf = {};
	size_t done = 0, nr_names;

	for (nr_names = 0; nr_names < max_names && done < events->count;
	     nr_names++) {
		const char *event = events->items[done];
		size_t count = events->count > max_names ?
				       count_in_system(events, done) :
				       1;

		buf_puts(&list, done ? ", " : "");
		if (count == 1)
			buf_puts(&list, event);
		else
			buf_printf(&list, "%zu of %.*s", count,
				   (int)strcspn(event, ":"), event);
		done += count;
	}
	if (done < events->count)
		buf_printf(&list, " and %zu more", events->count - done);
	return xasprintf("%s, as %s", buf_text(&list), cause->text);
}

void ring_causes_print(const struct ring_causes *causes)
{
	const struct ring_cause *cause;

	vec_for_each(cause, causes) {
		char *text __autofree = ring_cause_describe(cause, MAX_NAMES);

		note("on the ring lane: %s%s", text,
		     cause->fix ? "; see `ringtap doctor`" : "");
	}
}

void ring_causes_free(struct ring_causes *causes)
{
	struct ring_cause *cause;

	vec_for_each(cause, causes)
		strings_free(&cause->events);
	free(causes->items);
	*causes = (struct ring_causes){};
}
