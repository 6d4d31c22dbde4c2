// SPDX-License-Identifier: GPL-2.0-only
/* Tests the parsing of user input, and the escaping of names. */
#include "ftrace/select.h"
#include "model/task_names.h"
#include "unit.h"
#include "util/units.h"

TEST(sizes_and_durations)
{
	static const char *const bad[] = { "",
					   "M",
					   "-1",
					   "4X",
					   "1..5",
					   "0x10",
					   "99999999999999999999",
					   "18446744073709551615G" };
	u64 value;
	size_t i;

	CHECK(parse_size("8000", KIB, &value) && value == 8000 * KIB);
	CHECK(parse_size("4m", KIB, &value) && value == 4 * MIB);
	CHECK(parse_size("1.5 GiB", KIB, &value) && value == 1536 * MIB);
	CHECK(parse_duration("0.25", &value) && value == 250 * NS_PER_MS);
	CHECK(parse_duration("1.5h", &value) && value == 5400 * NS_PER_S);
	CHECK(parse_duration("2m", &value) && value == 120 * NS_PER_S);
	CHECK(parse_duration("2ms", &value) && value == 2 * NS_PER_MS);
	for (i = 0; i < ARRAY_SIZE(bad); i++)
		CHECK(!parse_size(bad[i], KIB, &value) &&
		      !parse_duration(bad[i], &value));
}

TEST(cpu_masks_and_lists)
{
	struct buf text __autobuf = {};
	struct cpus cpus, listed = {};

	CHECK(cpus_parse_mask(&cpus, "0x1,0,C") &&
	      cpus_parse_list(&listed, "2-3,64\n"));
	CHECK(!memcmp(&cpus, &listed, sizeof(cpus)));
	cpus_print_mask(&cpus, &text);
	CHECK(streq(text.data, "1,0,c"));
	CHECK(cpus_parse_mask(&cpus, "-1") && cpus_count(&cpus) == MAX_CPUS);
	CHECK(!cpus_parse_mask(&cpus, "0-3") && !cpus_parse_mask(&cpus, "0x"));
	CHECK(!cpus_parse_list(&cpus, "3-1") &&
	      !cpus_parse_list(&cpus, "1,x") &&
	      !cpus_parse_list(&cpus, "99999"));
}

TEST(later_requests_win)
{
	struct event_request items[] = {
		{ .pattern = (char *)"sched" },
		{ .pattern = (char *)"irq/*entry" },
		{ .pattern = (char *)"*stat*", .excluded = true },
	};
	const struct ftrace_config config = {
		.requests = { items, ARRAY_SIZE(items) }
	};
	struct selection selection = {};
	struct strings catalog = {};

	strings_split(
		&catalog,
		"sched:switch sched:stat_wait irq:entry irq:exit other:sched kmem:kfree",
		" ");
	CHECK(!check_requests(&config.requests, &catalog));
	select_events(&config, &catalog, &selection);
	CHECK_EQUAL(selection.count, 3);
	CHECK(streq(selection.items[0].name, "switch") &&
	      streq(selection.items[1].name, "entry") &&
	      streq(selection.items[2].system, "other"));
	selection_free(&selection);
	strings_free(&catalog);
}

TEST(control_characters_and_bad_utf8_are_spelled_out)
{
	static const char text[] =
		"é\n\t\033\xc2\x9b\xc0\xaf\xed\xa0\x80€\xe2\x82";
	struct buf out __autobuf = {};

	buf_add_visible(&out, text, sizeof(text) - 1, "\n");
	CHECK(streq(
		out.data,
		"é\n\\x09\\x1b\\xc2\\x9b\\xc0\\xaf\\xed\\xa0\\x80€\\xe2\\x82"));
}

TEST(task_names_keep_one_line_each)
{
	struct task_names names = {}, again = {};
	struct buf text __autobuf = {};
	int tid;

	for (tid = 1; tid < 5000; tid++)
		task_names_set(&names, tid * 256, "old");
	task_names_set(&names, 256, "a b\nc");
	task_names_set(&names, 7, " ");
	task_names_print(&names, &text);
	task_names_parse(&again, text.data);
	CHECK_EQUAL(again.count, 4999);
	CHECK(streq(task_names_find(&again, 256), "a b?c") &&
	      !task_names_find(&again, 7));
	task_names_free(&names);
	task_names_free(&again);
}
