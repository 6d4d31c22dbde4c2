// SPDX-License-Identifier: GPL-2.0-only
/*
 * Tests the conversion to LTTng's names and values and back, and CTF
 * enumerations.
 */
#include "codec/values.h"
#include "fixture.h"
#include "format/ctf/lttng.h"
#include "format/ctf/tsdl.h"
#include "schema/decode.h"
#include "schema/expression.h"
#include "unit.h"

#define NEW_PREEMPTED \
	"(((0x0000 | 0x0001 | 0x0002 | 0x0020 | 0x005c) + 1) << 1)"

static const struct event_class *add_class(struct trace *trace,
					   const char *system, const char *name,
					   const char *fields,
					   const char *print)
{
	char *sample __autofree = make_format(trace->schema.classes.count + 1,
					      fields, print);
	char *format __autofree = xasprintf("name: %s%s", name,
					    strchr(sample, '\n'));

	return schema_add(&trace->schema,
			  event_class_parse(system, format, trace->long_size));
}

static const struct event_class *add_switch(struct trace *trace,
					    const char *preempted)
{
	unsigned int size = trace->long_size;
	char *fields __autofree = xasprintf(
		"char prev_comm[16];8;16;0\npid_t prev_pid;24;4;1\nint prev_prio;28;4;1\n"
		"long prev_state;32;%u;1\nchar next_comm[16];%u;16;0\n"
		"pid_t next_pid;%u;4;1\nint next_prio;%u;4;1",
		size, 32 + size, 48 + size, 52 + size);
	char *print __autofree = xasprintf(
		"\"%%s %%s%%s %%s\", REC->prev_comm, REC->prev_state & (%s-1) ? \"S\" : \"R\", "
		"REC->prev_state & %s ? \"+\" : \"\", REC->next_comm",
		preempted, preempted);

	return add_class(trace, "sched", "sched_switch", fields, print);
}

/*
 * Encodes @record, checks that it decodes to the same bytes, and returns the
 * encoded payload.
 */
static const u8 *pass(const struct event_class *class, const struct buf *record)
{
	static struct buf event;
	struct buf decoded __autobuf = {};
	const u8 *end;

	buf_resize(&event, 0);
	encode_record(class, record, &event);
	end = (u8 *)event.data + event.size;
	CHECK(decode_event(class, (u8 *)event.data, end, &decoded) == end);
	CHECK_EQUAL(decoded.size, record->size);
	CHECK(!memcmp(decoded.data + RECORD_FLAGS, record->data + RECORD_FLAGS,
		      record->size - RECORD_FLAGS));
	return (u8 *)event.data + RINGTAP_COMMON_SIZE;
}

static u64 pass_switch(const struct event_class *class, u64 state, u32 priority)
{
	size_t size = class->plan->min_record - 56;
	struct buf record __autobuf = {};
	const u8 *payload;

	buf_resize(&record, class->plan->min_record);
	memset(record.data, 0, record.size);
	memcpy(record.data + 8, "a", 2);
	store_u32(record.data + 28, priority);
	if (size == sizeof(u32))
		store_u32(record.data + 32, state);
	else
		store_u64(record.data + 32, state);
	memset(record.data + 32 + size, 'b', RINGTAP_COMM_SIZE);
	store_u32(record.data + 52 + size, ~priority);

	payload = pass(class, &record);
	CHECK_EQUAL(load_u32(payload + 6), priority - 100);
	CHECK_EQUAL(load_u32(payload + 10 + size + 17 + 4), ~priority - 100);
	return size == sizeof(u32) ? load_u32(payload + 10) :
				     load_u64(payload + 10);
}

TEST(every_state_and_priority_comes_back)
{
	static const char *const kernels[] = { NEW_PREEMPTED, "512", "1024",
					       "4096" };
	struct trace trace;
	u64 state;
	size_t i;

	for (i = 0; i < 2 * ARRAY_SIZE(kernels); i++) {
		const struct event_class *class;

		make_trace(&trace, i % 2 ? 4 : 8);
		class = add_switch(&trace, kernels[i / 2]);
		for (state = 0; state < 5000; state++) {
			pass_switch(class, state, state - 200);
			pass_switch(class, state << 19 | 256, state << 19);
			pass_switch(class, state << 51 | 2048, 120);
		}
		trace_free(&trace);
	}
}

TEST(states_follow_the_print_format)
{
	const struct event_class *new, *old, *middle;
	struct trace trace;

	make_trace(&trace, 8);
	new = add_switch(&trace, NEW_PREEMPTED);
	old = add_switch(&trace, "512");
	middle = add_switch(&trace, "1024");

	/*
	 * sched_switch is very frequent, so it must stay on the encoder's fast
	 * path.
	 */
	CHECK_EQUAL(new->plan->min_fixed_record, new->plan->min_record);
	CHECK_EQUAL(pass_switch(new, 256, 120), 2048);
	CHECK_EQUAL(pass_switch(new, 128, 120), 1026);
	CHECK_EQUAL(pass_switch(new, 64, 120), 513);
	CHECK_EQUAL(pass_switch(new, 32, 120), 64);
	CHECK_EQUAL(pass_switch(new, 16, 120), 1088);
	CHECK_EQUAL(pass_switch(new, 2, 120), 2);
	CHECK_EQUAL(pass_switch(old, 512, 120), 2048);
	CHECK_EQUAL(pass_switch(old, 64, 120), 64);
	CHECK_EQUAL(pass_switch(middle, 1024, 120), 1024);
	CHECK_EQUAL(pass_switch(middle, 256, 120), 256);
	CHECK_EQUAL(pass_switch(middle, 64, 120), 64);
	trace_free(&trace);
}

TEST(rwbs_letters_become_flags_and_stay)
{
	static const struct {
		char letters[9];
		u32 flags;
	} cases[] = {
		{ "R", 0x4 },	 { "RAM", 0x4c },   { "WS", 0x21 },
		{ "FF", 0x500 }, { "FWFS", 0x621 }, { "F", 0x100 },
		{ "FS", 0x120 }, { "WF", 0x201 },   { "DE", 0x82 },
		{ "N", 0 },	 { "", 0 },	    { "FWFASM??", 0x669 },
	};
	struct buf record __autobuf = {};
	const struct event_class *class;
	struct trace trace;
	size_t i;

	make_trace(&trace, 8);
	class = add_class(&trace, "block", "block_rq_issue",
			  "char rwbs[8];8;8;0", "\"%s\", REC->rwbs");
	buf_add(&record, "12345678--------", 16);
	for (i = 0; i < ARRAY_SIZE(cases); i++) {
		memcpy(record.data + 8, cases[i].letters, 8);
		CHECK_EQUAL(load_u32(pass(class, &record) +
				     strlen(cases[i].letters) + 1),
			    cases[i].flags);
	}
	trace_free(&trace);
}

TEST(thread_groups_come_in_any_order)
{
	struct thread_groups *groups = thread_groups_new();

	thread_groups_join(groups, 12, 11);
	thread_groups_join(groups, 11, 10);
	CHECK_EQUAL(ringtap_find_group(groups, 12), 10);
	CHECK_EQUAL(ringtap_find_group(groups, 13), 13);
	CHECK_EQUAL(ringtap_find_group(groups, ~0u), ~0u);

	/* A thread id can be reused in another group. */
	thread_groups_join(groups, 11, 11);
	CHECK_EQUAL(ringtap_find_group(groups, 11), 11);
	thread_groups_join(groups, 10, 12);
	CHECK_EQUAL(ringtap_find_group(groups, 10), 10);
	thread_groups_free(groups);
}

TEST(no_event_poses_as_one_that_analyses_read)
{
	static const char *const cases[][3] = {
		{ "syscalls", "sys_enter_read", "sys_read" },
		{ "syscalls", "sys_exit_read", "exit_syscall_read" },
		{ "raw_syscalls", "sys_exit", "exit_syscall" },
		{ "power", "cpu_frequency", "power_cpu_frequency" },
		{ "ext4", "ext4_sync_fs", "ext4_sync_fs" },
		{ "kprobes", "sched_switch", "kprobes:sched_switch" },
		{ "kprobes", "sys_open", "kprobes:sys_open" },
	};
	struct trace trace;
	size_t i;

	make_trace(&trace, 8);
	for (i = 0; i < ARRAY_SIZE(cases); i++) {
		const struct event_class *class =
			add_class(&trace, cases[i][0], cases[i][1],
				  "int pid;8;4;1", "\"\"");
		char *name __autofree = ctf_event_name(&trace.schema, class);

		CHECK(streq(name, cases[i][2]));
		CHECK(streq(field_ctf_name(class->fields.items), "pid"));
	}
	trace_free(&trace);
}

TEST(constants_are_evaluated_as_in_c)
{
	static const char *const refused[] = { "",	"FOO", "(1",
					       "(FOO)", "1 +", "(FOO) - 1" };
	char deep[2000] = {};
	u64 value;
	size_t i;

#define CHECK_CONSTANT(text)                                 \
	do {                                                 \
		CHECK(!*expression_evaluate(#text, &value)); \
		CHECK_EQUAL(value, text);                    \
	} while (0)
	CHECK_CONSTANT(10 - 3 - 2 * 2);
	CHECK_CONSTANT(-(1ULL << 40) + 010);
	CHECK_CONSTANT(((unsigned int)0x10u) | (~0 & 3));
	CHECK(!*expression_evaluate("1 | 1 << 2 + 1", &value) && value == 9);
	for (i = 0; i < ARRAY_SIZE(refused); i++)
		CHECK(!expression_evaluate(refused[i], &value));
	CHECK(!expression_evaluate(memset(deep, '(', sizeof(deep) - 1),
				   &value));
}

TEST(symbolic_tables_become_enumerations)
{
	struct buf tsdl __autobuf = {};
	const char *said;
	struct trace trace;

	make_trace(&trace, 8);
	add_class(
		&trace, "test", "tables",
		"s8 a;8;1;1\nu64 b;16;8;0\nint part;24;4;1\ns64 c;32;8;1",
		"\"%s %s %s %s\", __print_symbolic(REC->a, { 1 << 1, \"two, or {so}\" }, {-128, \"least\"}, "
		"{ 2, \"again\" }, { UNRESOLVED, \"x\" }, { 300, \"too large\" }, { -1, ((void *)0) }), "
		"__print_symbolic_u64((REC->b), { 0, \"none\" }, { ~0ULL, \"all\" }), "
		"__print_symbolic(REC->part & 3, { 0, \"low\" }), __print_symbolic(REC->c, { 0, \"zero\" })");
	add_class(&trace, "irq", "softirq_entry", "unsigned int vec;8;4;0",
		  "\"%s\", __print_symbolic(REC->vec, { 0, \"HI\" })");
	tsdl_print(&tsdl, &trace);
	CHECK_HAS(
		tsdl.data,
		"enum : s8 {\n\t\t\t\"least\" = -128,\n\t\t\t\"(other)\" = -127 ... -1,\n"
		"\t\t\t\"(other) 0\" = 0,\n\t\t\t\"(other) 1\" = 1,\n"
		"\t\t\t\"two, or {so}\" = 2,\n\t\t\t\"(other) 3\" = 3,\n");
	CHECK_HAS(tsdl.data, "63,\n\t\t\t\"(other)\" = 64 ... 127,\n\t\t} _a;");
	/*
	 * The range ends at INT64_MAX, the largest number that Trace Compass
	 * can parse.
	 */
	CHECK_HAS(tsdl.data,
		  "\"(other)\" = 64 ... 9223372036854775807,\n\t\t} _b;");
	CHECK_HAS(
		tsdl.data,
		"enum : s64 {\n\t\t\t\"(other)\" = -9223372036854775807 ... -1,\n");
	CHECK_HAS(tsdl.data, "\t\ts32 _part;");
	CHECK_HAS(tsdl.data, "\t\tu32 _vec;");

	/* Both readers find a label for a value with no name, and do not warn. */
	said = unit_shell(
		"for reader in babeltrace babeltrace2; do $reader %s 2>&1 | "
		"sed 's/.* b = ( \"(other)\" : container.*/label/; s/.*vec.*/plain/'; done",
		store_one_of_each(&trace, "trace"));
	CHECK_HAS(said, "label\nplain\nlabel\nplain\n");
	CHECK(!strcasestr(said, "warning"));
	trace_free(&trace);
}
