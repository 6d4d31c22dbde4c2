// SPDX-License-Identifier: GPL-2.0-only
/* Tests the plans and TSDL that formats give, and that records decode again. */
#include <fcntl.h>

#include "fixture.h"
#include "format/ctf/tsdl.h"
#include "schema/decode.h"
#include "unit.h"
#include "util/io.h"

static void check_round_trips(const struct event_class *class, int count)
{
	struct buf record __autobuf = {}, decoded __autobuf = {},
			  event __autobuf = {};
	const u8 *start, *end;

	while (count--) {
		make_record(class, &record);
		buf_resize(&event, 0);
		encode_record(class, &record, &event);
		start = (u8 *)event.data;
		end = start + event.size;
		CHECK(event.size &&
		      decode_event(class, start, end, &decoded) == end);
		check_same_fields(class, &record, &decoded);
		CHECK(!decode_event(class, start,
				    start + unit_random(event.size), &decoded));
	}
}

static void check_readers_count(const char *path, size_t count)
{
	char *expected __autofree = xasprintf("%zu\n%zu\n", count, count);
	const char *said = unit_shell(
		"for reader in babeltrace babeltrace2; do $reader %s | grep -ac '^\\[..:..:'; done",
		path);

	if (!streq(said, expected))
		unit_fail(__FILE__, __LINE__,
			  "expected %zu events, and got:\n%.3000s", count,
			  said);
}

static char *random_format(unsigned int id)
{
	static const struct {
		const char *before, *after;
		unsigned int size;
	} kinds[] = {
		{ "u8", "", 1 },
		{ "short", "", 2 },
		{ "__be32", "", 4 },
		{ "void *", "", 8 },
		{ "struct odd", "", 11 },
		{ "char", "[16]", 16 },
		{ "char", "[3]", 3 },
		{ "u32", "[5]", 20 },
		{ "char", "[30+1]", 31 },
		{ "__data_loc char[]", "", 4 },
		{ "__rel_loc char[]", "", 4 },
		{ "__data_loc u64[]", "", 4 },
		{ "__rel_loc u16[]", "", 4 },
		{ "__data_loc cpumask_t", "", 4 },
	};
	static const char *const names[] = { "a",	 "_a",	      "__a",
					     "event",	 "Bool",      "u8",
					     "a_length", "_a_length", "id",
					     "x" };
	struct buf fields __autobuf = {}, conversions __autobuf = {},
			  arguments __autobuf = {};
	unsigned int offset = 8, count = unit_random(10);
	char *print __autofree = NULL;
	bool is_dynamic = false;

	while (count--) {
		size_t kind = unit_random(ARRAY_SIZE(kinds));
		const char *name = names[unit_random(ARRAY_SIZE(names))];
		bool is_located = strstr(kinds[kind].before, "_loc");

		offset += unit_random(2) * unit_random(5);
		buf_printf(&fields, "%s %s%s;%u;%u;%u\n", kinds[kind].before,
			   name, kinds[kind].after, offset, kinds[kind].size,
			   unit_random(2));
		offset += kinds[kind].size;
		is_dynamic |= is_located;
		if (unit_random(3)) {
			buf_puts(&conversions, "%s ");
			buf_printf(&arguments,
				   is_located ? ", __get_str(%s)" : ", REC->%s",
				   name);
		}
	}
	if (!is_dynamic && unit_random(2))
		buf_printf(&fields, "%s x[];%u;0;0\n",
			   unit_random(2) ? "char" : "u32", offset);
	print = xasprintf("\"%s\"%s", buf_text(&conversions),
			  buf_text(&arguments));
	return make_format(id, buf_text(&fields), print);
}

TEST(random_formats_round_trip_and_open)
{
	struct trace trace;
	unsigned int seed;

	make_trace(&trace, 8);
	for (seed = 1; seed <= 1500; seed++) {
		char *format __autofree = NULL;

		unit_seed(seed);
		format = random_format(seed);
		check_round_trips(
			schema_add(&trace.schema,
				   event_class_parse("test", format, 8)),
			10);
	}
	check_readers_count(store_one_of_each(&trace, "trace"), 1500);
	trace_free(&trace);
}

static size_t check_android_kernel(const char *kernel, unsigned int long_size)
{
	struct buf text __autobuf = {};
	struct strings paths = {};
	struct trace trace;
	size_t count;
	char **path;

	make_trace(&trace, long_size);
	strings_split(&paths,
		      unit_shell("ls %s*/events/*/*/format", unit_path(kernel)),
		      "\n");
	vec_for_each(path, &paths) {
		const char *system = strstr(*path, "/events/") +
				     strlen("/events/");
		char *name __autofree = xstrndup(system, strcspn(system, "/"));
		struct event_class *class;

		CHECK(!read_file_at(AT_FDCWD, *path, &text));
		class = event_class_parse(name, text.data, long_size);
		CHECK(class);
		CHECK(class->fields.count != 1 ||
		      !streq(class->fields.items[0].name, "raw"));
		check_round_trips(schema_add(&trace.schema, class), 5);
	}
	count = paths.count;
	check_readers_count(store_one_of_each(&trace, kernel), count);
	strings_free(&paths);
	trace_free(&trace);
	return count;
}

TEST(android_formats_round_trip_and_open)
{
	unit_shell("tar -xf %s -C %s",
		   unit_sample("android-event-formats.tar.xz"), unit_path(""));
	CHECK_EQUAL(check_android_kernel("android_hammerhead", 4) +
			    check_android_kernel("android_flounder", 8) +
			    check_android_kernel("android_raven", 8),
		    2806);
}

static void check_declares(const char *fields, const char *print,
			   const char *expected)
{
	struct buf tsdl __autobuf = {};
	struct trace trace;

	make_trace(&trace, 8);
	schema_add(&trace.schema, make_class(fields, print));
	tsdl_print(&tsdl, &trace);
	CHECK_HAS(strstr(tsdl.data, "fields := struct"), expected);
	trace_free(&trace);
}

TEST(only_known_text_is_cut_at_its_nul)
{
	const char *array = "char f[6];8;6;1",
		   *dynamic = "__data_loc char[] f;8;4;1";

	check_declares(array, "\"%d%% %-5s\", 1, REC->f", "string _f;");
	check_declares(array, "\"%s\", REC->f[0] ? REC->f : \"a, b\"",
		       "string _f;");
	check_declares(array, "\"%pM\", (REC->f)", "x8 _f[6];");
	check_declares(array, "\"%s\", __print_hex(REC->f, 6)", "x8 _f[6];");
	check_declares(array, "\"%02x\", REC->f[5]", "x8 _f[6];");
	check_declares(array, "\"%.*s\", REC->n, REC->f", "txt8 _f[6];");
	check_declares(array, "\"%s\", REC->other_f", "txt8 _f[6];");
	check_declares(array, "\"%s %pM\", REC->f, REC->f", "txt8 _f[6];");
	check_declares(dynamic, "\"%.*s\", 3, __get_str(f)", "string _f;");
	check_declares(dynamic, "\"%*phN\", 3, __get_str(f)",
		       "x8 _f[__f_length];");
	check_declares(dynamic, "\"\"", "txt8 _f[__f_length];");
}

TEST(fields_get_their_ctf_types)
{
	check_declares("struct file_lock * f;8;8;0", "\"\"", "x64 _f;");
	check_declares("unsigned long f;8;8;0", "\"%ps\", (void *)REC->f",
		       "x64 _f;");
	check_declares("__be16 f;8;2;0", "\"\"", "byte_order = network; } _f;");
	check_declares("s16 f[4];8;8;1", "\"\"", "s16 _f[4];");
	check_declares("u8 f[4*2];8;8;0", "\"\"", "x8 _f[8];");
	check_declares("nid_t f[3];8;12;0", "\"\"", "u32 _f[3];");
	check_declares("nid_t f[3];8;4;0", "\"\"", "x8 _f[4];");
	check_declares("uuid_t f;8;16;0", "\"\"", "x8 _f[16];");
	check_declares("__data_loc unsigned long[] f;8;4;0", "\"\"",
		       "x64 _f[__f_length];");
	check_declares("char f;8;0;0", "\"%s\", REC->f", "string _f;");
	check_declares("int a;8;4;1\nlong a;16;8;1", "\"\"",
		       "\t\ts32 _a;\n\t\ts64 _a_2;\n\t};");
	/* A record that no plan can describe is stored as raw bytes. */
	check_declares("__data_loc char[] f;8;12;0", "\"\"",
		       "x8 _raw[__raw_length];");
}

TEST(an_id_that_is_used_again_gets_another)
{
	struct schema schema = {};
	struct event_class *first =
		schema_add(&schema, make_class("int a;8;4;1", "\"\""));
	struct event_class *second =
		schema_add(&schema, make_class("int b;8;4;1", "\"\""));

	CHECK_EQUAL(first->plan->id, 7);
	CHECK_EQUAL(second->type, 7);
	CHECK_EQUAL(second->plan->id, 65534);
	CHECK_HAS(second->format.data, "\nID: 65534\nformat:\n");
	CHECK(schema_add(&schema, make_class("int b;8;4;1", "\"\"")) == second);
	schema_free(&schema);
}

/*
 * ASan detects any access out of bounds. The final check makes sure that the
 * encoder both accepted and rejected some records.
 */
TEST(no_plan_or_record_leaves_its_bounds)
{
	struct event_class *class = make_class("", "\"\"");
	struct buf record __autobuf = {}, event __autobuf = {},
			  decoded __autobuf = {};
	size_t nr_valid = 0, nr_encoded = 0, round, i;
	struct ringtap_op ops[4];

	for (round = 0; round < 300000; round++) {
		size_t count = 1 + unit_random(ARRAY_SIZE(ops));

		for (i = 0; i < count; i++) {
			ops[i] = (struct ringtap_op){
				unit_random(RINGTAP_NR_OPS + 1),
				unit_random(48),
				unit_random(2) ?: unit_random(20)
			};
			ops[i].base = unit_random(4) ? 0 :
				      unit_random(2) ? ops[i].offset + 4u :
						       unit_random(20);
		}
		if (!event_class_set_ops(class, ops, count))
			continue;
		nr_valid++;
		buf_resize(&record, RECORD_HEAD_SIZE + unit_random(80));
		for (i = 0; i < record.size; i++)
			record.data[i] = (char)(i % 2 && unit_random(8) ?
							0 :
							unit_random(60));
		buf_resize(&event, 0);
		encode_record(class, &record, &event);
		nr_encoded += event.size > 0;
		decode_event(class, (u8 *)record.data,
			     (u8 *)record.data + record.size, &decoded);
	}
	CHECK(nr_valid > 10000 && nr_encoded > 5000 && nr_encoded < nr_valid);
	event_class_free(class);
}
