// SPDX-License-Identifier: GPL-2.0-only
#include "record/latency_watch.h"
#include "unit.h"

static struct latency_watch watch;

/* Watches the name "rt" with a limit of 100, and pid 7 with a limit of 50. */
static void begin(void)
{
	struct latency_limit items[] = { { 0, "rt", 100 }, { 7, "", 50 } };

	latency_watch_init(
		&watch, &(struct latency_limits){ items, ARRAY_SIZE(items) });
}

/* Returns the length of the wait that the event reports, or 0. */
static u64 feed(u64 time, enum task_change change, s32 tid, const char *comm)
{
	struct task_event event = { time, .change = change, .tid = tid };
	struct task_wait wait;

	snprintf(event.comm, sizeof(event.comm), "%s", comm);
	return latency_watch_take(&watch, &event, &wait) ? wait.ns : 0;
}

TEST(latency_watch_fires_only_above_the_limit)
{
	begin();
	feed(1000, TASK_WOKEN, 1, "rt");
	feed(1000, TASK_WOKEN, 2, "rt");
	feed(1000, TASK_WOKEN, 3, "other");
	feed(1000, TASK_WOKEN, 7, "rt");
	CHECK_EQUAL(feed(1051, TASK_SWITCHED_IN, 7, "rt"), 51);
	CHECK_EQUAL(feed(1100, TASK_SWITCHED_IN, 1, "rt"), 0);
	CHECK_EQUAL(feed(1101, TASK_SWITCHED_IN, 2, "rt"), 101);
	CHECK_EQUAL(feed(2000, TASK_SWITCHED_IN, 3, "other"), 0);
	CHECK_EQUAL(watch.nr_waits, 3);
	CHECK_EQUAL(watch.longest.ns, 101);
	CHECK_EQUAL(watch.longest.tid, 2);
	latency_watch_free(&watch);
}

TEST(latency_watch_forgets_stale_wakeups)
{
	static const struct task_event causes[] = {
		{ .change = TASK_SWITCHED_OUT, .tid = 1, .comm = "rt" },
		{ .change = TASK_SWITCHED_IN, .tid = 1, .comm = "rt" },
		{ .change = TASK_RENAMED, .tid = 1, .comm = "rt" },
		{ .change = TASK_RENAMED, .comm = "rt" },
		{ .change = TASK_EVENTS_LOST },
	};
	size_t i;

	for (i = 0; i < ARRAY_SIZE(causes); i++) {
		begin();
		feed(1000, TASK_WOKEN, 1, "rt");
		feed(1001, causes[i].change, causes[i].tid, causes[i].comm);
		CHECK_EQUAL(feed(9000, TASK_SWITCHED_IN, 1, "rt"), 0);
		latency_watch_free(&watch);
	}
}

TEST(latency_watch_follows_a_pid_until_it_exits)
{
	begin();
	feed(1000, TASK_WOKEN, 7, "rt");
	feed(1001, TASK_RENAMED, 7, "rt");
	CHECK_EQUAL(feed(2000, TASK_SWITCHED_IN, 7, "new"), 1000);
	feed(2001, TASK_EXITED, 7, "new");
	CHECK_EQUAL(watch.nr_exited, 1);
	feed(3000, TASK_WOKEN, 7, "unrelated");
	CHECK_EQUAL(feed(4000, TASK_SWITCHED_IN, 7, "unrelated"), 0);
	latency_watch_free(&watch);
}
