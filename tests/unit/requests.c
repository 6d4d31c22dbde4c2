// SPDX-License-Identifier: GPL-2.0-only
#include "ftrace/requests.h"
#include "ftrace/select.h"
#include "ftrace/triggers.h"
#include "unit.h"

#define PICK(array) ((array)[unit_random(ARRAY_SIZE(array))])

static void add_change(struct ftrace_config *config, const char *pattern,
		       bool excluded, const char *filter, const char *trigger)
{
	struct event_request request = { .pattern = xstrdup(pattern),
					 .excluded = excluded,
					 .filter = filter ? xstrdup(filter) :
							    NULL };

	if (trigger)
		strings_add(&request.triggers, trigger);
	vec_push(&config->requests, request_as_change(&request));
}

static void describe(const struct ftrace_config *config, const char *entry,
		     struct buf *text)
{
	struct selected_event event;
	const char **trigger;

	select_event(config, entry, &event);
	buf_printf(text, "%s %d %s", entry, event.enabled,
		   event.filtered_by ? event.filtered_by->filter : "-");
	vec_for_each(trigger, &event.triggers)
		buf_printf(text, " %s", *trigger);
	selected_event_free(&event);
}

TEST(dropping_outdated_requests_changes_no_event)
{
	static const char *const patterns[] = { "all", "a", "a:x", "y" };
	static const char *const entries[] = { "a:x", "a:y", "b:y", "b:z" };
	static const char *const filters[] = { NULL, NULL, "n > 1", "0" };
	static const char *const triggers[] = { NULL,	      NULL,
						"traceoff",   "!traceon",
						"stacktrace", "!stacktrace" };
	struct ftrace_config whole = {}, pruned = {};
	size_t round, i;

	for (round = 0; round < 400; round++) {
		const char *pattern = PICK(patterns), *filter = PICK(filters);
		const char *trigger = PICK(triggers);
		bool excluded = unit_random(2);

		add_change(&whole, pattern, excluded, filter, trigger);
		add_change(&pruned, pattern, excluded, filter, trigger);
		requests_drop_outdated(&pruned.requests);
		for (i = 0; i < ARRAY_SIZE(entries); i++) {
			struct buf expected __autobuf = {};
			struct buf actual __autobuf = {};

			describe(&whole, entries[i], &expected);
			describe(&pruned, entries[i], &actual);
			CHECK_HAS(actual.data, expected.data);
			CHECK_EQUAL(actual.size, expected.size);
		}
	}
	requests_free(&whole.requests);
	requests_free(&pruned.requests);
}

TEST(requests_do_not_pile_up_when_a_change_is_taken_back)
{
	struct ftrace_config config = {};
	int round;

	add_change(&config, "all", false, NULL, "traceoff");
	for (round = 0; round < 100; round++) {
		add_change(&config, "x", false, "n > 1", "stacktrace if n > 2");
		add_change(&config, "x", true, NULL, "!stacktrace");
		requests_drop_outdated(&config.requests);
	}
	CHECK_EQUAL(config.requests.count, 3);
	requests_free(&config.requests);
}

TEST(a_removal_finds_its_trigger_as_the_kernel_does)
{
	CHECK(trigger_removes("!traceon", "traceoff:3 if n > 1"));
	CHECK(trigger_removes("!disable_event:a:x", "enable_event:a:x:2"));
	CHECK(!trigger_removes("!enable_event:a:x", "enable_event:a:xy"));
	CHECK(!trigger_removes("!enable_hist:a:x", "enable_event:a:x"));
	CHECK(!trigger_removes("!hist:keys=a", "hist:keys=b"));
	CHECK(!trigger_removes("stacktrace", "stacktrace"));
}
