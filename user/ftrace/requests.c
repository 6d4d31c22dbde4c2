// SPDX-License-Identifier: GPL-2.0-only
#include "ftrace/requests.h"
#include "ftrace/triggers.h"

/*
 * Returns @request as a running recording keeps it. A probe must be defined
 * already. The result shares the memory that @request owns, and refers to no other.
 */
struct event_request request_as_change(const struct event_request *request)
{
	struct event_request change = *request;

	change.kind = REQUEST_EVENTS;
	change.text = change.pattern;
	change.is_change = true;
	return change;
}

static void free_request(struct event_request *request)
{
	free(request->pattern);
	free(request->filter);
	strings_free(&request->triggers);
}

static void drop_trigger(struct strings *triggers, size_t index)
{
	free(triggers->items[index]);
	memmove(triggers->items + index, triggers->items + index + 1,
		(--triggers->count - index) * sizeof(char *));
}

/*
 * Drops the triggers that @removal, of @request, takes from all their events.
 * Returns whether it is still needed, for a request with another pattern.
 */
static bool drop_removed(struct event_requests *requests,
			 struct event_request *request, const char *removal)
{
	struct event_request *earlier;
	bool is_needed = false;
	size_t i;

	for (earlier = requests->items; earlier < request; earlier++) {
		for (i = earlier->triggers.count; i--;) {
			if (!trigger_removes(removal,
					     earlier->triggers.items[i]))
				continue;
			if (streq(earlier->pattern, request->pattern))
				drop_trigger(&earlier->triggers, i);
			else
				is_needed = true;
		}
	}
	return is_needed;
}

static void drop_removals(struct event_requests *requests,
			  struct event_request *request)
{
	struct strings *triggers = &request->triggers;

	/* A removal after an addition may be for that addition. */
	while (triggers->count && *triggers->items[0] == '!' &&
	       !drop_removed(requests, request, triggers->items[0]))
		drop_trigger(triggers, 0);
}

static bool is_outdated(const struct event_requests *requests,
			const struct event_request *request)
{
	const struct event_request *later = request;

	if (request->triggers.count || request->has_user_stacks)
		return false;
	while (++later < requests->items + requests->count)
		if (streq(later->pattern, request->pattern) &&
		    (later->filter || !request->filter))
			return true;
	return false;
}

/*
 * Drops what later requests override, so that the list does not grow when a script
 * turns the same things on and off for weeks.
 */
void requests_drop_outdated(struct event_requests *requests)
{
	struct event_request *request;
	size_t count = 0;

	vec_for_each(request, requests)
		if (request->is_change)
			drop_removals(requests, request);
	vec_for_each(request, requests) {
		if (is_outdated(requests, request))
			free_request(request);
		else
			requests->items[count++] = *request;
	}
	requests->count = count;
}

void requests_free(struct event_requests *requests)
{
	struct event_request *request;

	vec_for_each(request, requests)
		free_request(request);
	free(requests->items);
}
