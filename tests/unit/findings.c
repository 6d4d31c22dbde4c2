// SPDX-License-Identifier: GPL-2.0-only
/* Regression tests for bugs that the fuzz targets have found. */
#include "fixture.h"
#include "unit.h"

TEST(formats_that_crashed_libtraceevent_keep_their_bytes)
{
	static const char *const declarations[] = {
		"u32 n[\xff]",
		"u32 n[\x01",
		"__attribute__((user)) n",
		/*
		 * libtraceevent does not crash here, but silently stops
		 * parsing.
		 */
		"u32 n.m",
	};
	size_t i;

	for (i = 0; i < ARRAY_SIZE(declarations); i++) {
		char *fields __autofree = xasprintf("%s;8;4;0\n",
						    declarations[i]);
		char *format __autofree = make_format(1, fields, "\"\"");
		struct event_class *class = event_class_parse("demo", format,
							      8);

		CHECK(class && class->plan->nr_ops == 1);
		CHECK_EQUAL(class->plan->ops[0].kind, RINGTAP_OP_TAIL_ARRAY);
		event_class_free(class);
	}
}

TEST(a_field_that_overlaps_a_locator_keeps_its_bytes)
{
	static const struct {
		const char *other;
		bool is_opaque;
	} cases[] = {
		{ "__data_loc u32[] list;15;4;0\n", true },
		{ "u64 n;8;8;0\n", true },
		{ "__data_loc u32[] list;16;4;0\n", false },
		{ "u32 n;8;4;0\n", false },
	};
	size_t i;

	for (i = 0; i < ARRAY_SIZE(cases); i++) {
		char *fields __autofree = xasprintf(
			"__data_loc char[] name;12;4;0\n%s", cases[i].other);
		char *format __autofree = make_format(1, fields, "\"\"");
		struct event_class *class = event_class_parse("demo", format,
							      8);

		CHECK_EQUAL(!!event_class_find_field(class, "raw"),
			    cases[i].is_opaque);
		event_class_free(class);
	}
}
